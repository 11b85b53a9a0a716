#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "harness/capture/trace_sink.hpp"

namespace kerf::capture {

/// An NVTX domain, by its one copy of its name; null for the default one.
using Domain = const std::string*;

/// The NVTX ranges of every thread, between the calls that mark them and the next flush.
/// It has a lock of its own, so that the program never waits for CUPTI's records to be written.
class RangeLog {
 public:
  struct Closed {
    /// How deep the range was in its thread and domain, or -1 if none was open.
    int depth = -1;
    /// It has the name that the log was told to watch.
    bool watched = false;
    /// Its thread has no push/pop range left open.
    bool top_level = false;
    /// So many ranges wait that the caller must drain them.
    bool log_is_full = false;
  };

  explicit RangeLog(std::string watched_name) : watched_name_(std::move(watched_name)) {}

  [[nodiscard]] bool is_watched(std::string_view name) const {
    return !watched_name_.empty() && name == watched_name_;
  }

  /// Gives the new range's depth in its thread and domain.
  int push(std::uint32_t thread, Domain domain, std::string_view name, std::int64_t time_ns);
  Closed pop(std::uint32_t thread, Domain domain, std::int64_t time_ns);
  /// Gives the id by which any thread may end the range.
  std::uint64_t start(std::uint32_t thread, Domain domain, std::string_view name,
                      std::int64_t time_ns);
  Closed end(std::uint64_t id, std::int64_t time_ns);

  /// Writes the ranges that have closed, and notes those still open, in case the process dies.
  void drain_into(TraceSink& sink);

 private:
  struct Range {
    std::string name;
    Domain domain = nullptr;
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
    std::uint32_t thread = 0;
    int depth = 0;
    RangeKind kind = RangeKind::nested;
    bool noted = false;
  };

  using Stack = std::vector<Range>;

  static Stack::reverse_iterator innermost(Stack& stack, Domain domain);
  Closed close(Range&& range, std::int64_t time_ns);

  std::string watched_name_;
  /// Taken first, and held through a drain, so that a range is never noted after it has closed.
  std::mutex drain_mutex_;
  std::vector<Range> draining_;
  std::mutex mutex_;
  std::unordered_map<std::uint32_t, Stack> stacks_;
  std::unordered_map<std::uint64_t, Range> started_;
  std::uint64_t last_id_ = 0;
  std::vector<Range> closed_;
};

}  // namespace kerf::capture
