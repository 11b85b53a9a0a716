#pragma once

#include <cstdint>
#include <vector>

#include "harness/analysis/intervals.hpp"
#include "harness/trace/trace.hpp"

namespace kerf {

/// Answers "what was open at this time?" for spans that may nest or overlap. The one that opened
/// last wins. Not for use from two threads at once.
class Track {
 public:
  struct Span {
    Interval time;
    std::uint32_t value = kNone;
  };
  struct Reading {
    /// kNone if nothing was open.
    std::uint32_t value = kNone;
    /// When the answer next changes.
    std::int64_t until = kNever;
  };

  Track() = default;
  explicit Track(std::vector<Span> spans);

  /// Constant time when called with times that rise slowly.
  [[nodiscard]] Reading at(std::int64_t time) const {
    if (segments_.empty()) return {};
    seek(time);
    if (cursor_ == segments_.size()) return {};
    const Span& segment = segments_[cursor_];
    if (segment.time.start > time) return {kNone, segment.time.start};
    return {segment.value, segment.time.end};
  }
  [[nodiscard]] bool empty() const { return segments_.empty(); }
  [[nodiscard]] std::int64_t covered_ns() const;

 private:
  void seek(std::int64_t time) const;

  std::vector<Span> segments_;
  /// The first segment that ends after the time last asked for.
  mutable std::size_t cursor_ = 0;
};

/// Outer spans before the inner ones that start with them.
inline std::pair<std::int64_t, std::int64_t> nesting_order(Interval time) {
  return {time.start, -time.end};
}

}  // namespace kerf
