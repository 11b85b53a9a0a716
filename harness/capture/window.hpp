#pragma once

#include <atomic>
#include <cstdint>
#include <limits>

#include "harness/profile/capture_options.hpp"

namespace kerf::capture {

/// The part of a run to take GPU work from: where every condition in the options holds.
class Window {
 public:
  Window(const CaptureOptions& options, std::int64_t origin_ns)
      : from_ns_(options.delay_ns > 0 ? origin_ns + options.delay_ns : 0),
        until_ns_(options.duration_ns > 0 ? origin_ns + options.delay_ns + options.duration_ns
                                          : kNever),
        needs_range_(!options.range.empty()),
        needs_profiler_(options.profiler_api) {}

  void range_opened() {
    if (open_ranges_++ == 0) ++range_openings_;
  }
  void range_closed() { --open_ranges_; }
  void set_profiler(bool started) { profiler_started_ = started; }

  [[nodiscard]] bool is_open(std::int64_t time_ns) const {
    return from_ns_ <= time_ns && time_ns < until_ns_ && (!needs_range_ || open_ranges_ > 0) &&
           (!needs_profiler_ || profiler_started_);
  }
  [[nodiscard]] std::int64_t range_openings() const { return range_openings_; }
  /// The next moment at which the clock alone opens or closes it.
  [[nodiscard]] std::int64_t next_change_ns(std::int64_t time_ns) const {
    if (time_ns < from_ns_) return from_ns_;
    return time_ns < until_ns_ ? until_ns_ : kNever;
  }

 private:
  static constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();

  std::int64_t from_ns_;
  std::int64_t until_ns_;
  bool needs_range_;
  bool needs_profiler_;
  std::atomic<int> open_ranges_ = 0;
  std::atomic<std::int64_t> range_openings_ = 0;
  std::atomic<bool> profiler_started_ = false;
};

}  // namespace kerf::capture
