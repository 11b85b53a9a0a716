#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "harness/analysis/diagnose.hpp"

namespace kerf::test {

inline constexpr std::int64_t kUs = 1000;

/// A trace written record by record, with times in microseconds.
class MadeTrace {
 public:
  explicit MadeTrace(std::optional<int> rank = {}) {
    trace.source = "made";
    trace.processes = {{.pid = 1, .rank = rank}};
    trace.devices = {{0, {"Card", "9.0", 100, 1'000'000'000}}};
  }

  /// Time 0 is a second into the clock, because a stamp of 0 means that there is none.
  static std::int64_t ns(std::int64_t us) { return 1'000'000'000 + us * kUs; }

  void call(const char* name, std::int64_t start, std::int64_t end) {
    trace.calls.push_back({ns(start), ns(end), ++correlation_, id(name), thread, process});
  }
  /// Belongs to the last call.
  GpuOp& op(OpKind kind, std::int64_t start, std::int64_t end) {
    return trace.ops.emplace_back(GpuOp{.start_ns = ns(start),
                                        .end_ns = ns(end),
                                        .correlation = correlation_,
                                        .process = process,
                                        .kind = kind});
  }
  /// Launched by a call of 2 us that starts at `called`, or else just ahead of it.
  GpuOp& kernel(const char* name, std::int64_t start, std::int64_t end,
                std::optional<std::int64_t> called = {}) {
    call("cudaLaunchKernel", called.value_or(start - 3), called.value_or(start - 3) + 2);
    GpuOp& made = op(OpKind::kernel, start, end);
    made.name = id(name);
    return made;
  }
  GpuOp& copy(Direction direction, std::int64_t bytes, std::int64_t start, std::int64_t end,
              MemoryKind memory = MemoryKind::pinned) {
    call("cudaMemcpyAsync", start - 2, start - 1);
    GpuOp& made = op(OpKind::memcpy, start, end);
    made.bytes = bytes;
    made.direction = direction;
    made.memory = memory;
    return made;
  }
  void sync(std::int64_t start, std::int64_t end) { call("cudaDeviceSynchronize", start, end); }
  void range(const std::string& name, std::int64_t start, std::int64_t end,
             RangeKind kind = RangeKind::nested) {
    trace.ranges.push_back({ns(start), ns(end), id(name), 0, thread, process, kind});
  }
  /// A sample at each multiple of 100 us in the stretch.
  void samples(HostState state, const char* function, const char* caller, std::int64_t start,
               std::int64_t end) {
    trace.sample_period_ns = 100 * kUs;
    for (std::int64_t time = (start + 99) / 100 * 100; time < end; time += 100) {
      trace.samples.push_back({ns(time), id(function), id(caller), thread, process, state});
    }
  }
  std::uint32_t shape(const Launch& launch) {
    trace.launches.push_back(launch);
    return trace.launches.size() - 1;
  }
  void counted(const char* name, std::int64_t time, std::int64_t duration, const Launch& launch,
               const Counters& counters) {
    trace.counted.push_back(
        {ns(time), duration * kUs, id(name), shape(launch), process, 0, 0.5, counters});
  }

  [[nodiscard]] Diagnosis diagnose(const DiagnoseOptions& options = {}) const {
    return kerf::diagnose({&trace, 1}, options);
  }

  Trace trace;
  /// Of the records to come.
  std::uint32_t thread = 1;
  ProcessId process = 0;

 private:
  NameId id(std::string_view name) const { return trace.names->intern(name); }

  std::uint32_t correlation_ = 0;
};

using Lines = std::vector<std::string>;

/// Each finding as "id at where", with ": N us" after it if it has a saving.
inline Lines lines(const std::vector<Finding>& findings) {
  Lines all;
  for (const Finding& finding : findings) {
    all.push_back(
        finding.id + " at " + finding.where +
        (finding.saving_ns ? ": " + std::to_string(*finding.saving_ns / kUs) + " us" : ""));
  }
  return all;
}

}  // namespace kerf::test
