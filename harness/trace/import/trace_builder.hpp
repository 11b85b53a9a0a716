#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "harness/trace/trace.hpp"

namespace kerf::import {

struct Interval {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
};

/// What the importers share: checking records against the limits, and tidying the whole.
class TraceBuilder {
 public:
  Trace& trace() { return trace_; }
  NameId intern(std::string_view name) { return trace_.names->intern(name); }
  std::uint32_t launch_id(const Launch& launch);

  // Each sets the record's times. A GPU operation without sound stamps is stamped 0.
  void add(GpuOp op, Interval time);
  void add(ApiCall call, Interval time);
  void add(TraceRange range, Interval time);
  /// Takes the kind from the name that CUPTI or the profiler gives it.
  void add(Overhead overhead, Interval time, std::string_view name);
  void add(Allocation allocation);

  /// Moves every time by `epoch_ns`, and leaves out nested calls and devices that did no work.
  Trace finish(std::int64_t epoch_ns) &&;

 private:
  template <class Record>
  void append(std::vector<Record>& records, Record record, Interval time);

  Trace trace_;
  std::map<Launch, std::uint32_t> launch_ids_;
  std::size_t records_ = 0;
};

/// Throws InputError unless `time_ns` lies within the limit.
std::int64_t checked_time(std::int64_t time_ns);
/// Throws InputError unless `device` can be a device's number.
std::uint16_t checked_device(std::int64_t device);
/// "12.4" for 12040.
std::string cuda_version(std::int64_t number);

}  // namespace kerf::import
