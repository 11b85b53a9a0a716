#include "harness/trace/import/trace_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "harness/trace/import/limits.hpp"
#include "reports/error.hpp"

namespace kerf::import {
namespace {

OverheadKind overhead_kind(std::string_view name) {
  const auto has = [&](std::string_view word) {
    const auto lower = [](unsigned char c) { return std::tolower(c); };
    return !std::ranges::search(name, word, {}, lower).empty();
  };
  if (has("module loading") || has("function loading")) return OverheadKind::module_loading;
  if (has("compiler")) return OverheadKind::compilation;
  if (has("command buffer full")) return OverheadKind::queue_full;
  return OverheadKind::profiler;
}

/// A runtime call and the driver call under it share a correlation. The outer one stays.
void drop_nested_calls(std::vector<ApiCall>& calls) {
  const auto order = [](const ApiCall& call) {
    return std::tuple(call.process, call.correlation, call.start_ns, -call.end_ns);
  };
  if (!std::ranges::is_sorted(calls, {}, order)) std::ranges::stable_sort(calls, {}, order);
  std::size_t kept = 0;
  for (const ApiCall& call : calls) {
    const ApiCall* outer = kept > 0 && call.correlation != 0 ? &calls[kept - 1] : nullptr;
    const bool is_nested = outer != nullptr && outer->process == call.process &&
                           outer->correlation == call.correlation && call.end_ns <= outer->end_ns;
    if (!is_nested) calls[kept++] = call;
  }
  calls.resize(kept);
}

void move_times(Trace& trace, std::int64_t by_ns) {
  const auto move = [&](std::int64_t& time_ns) { time_ns = checked_time(time_ns + by_ns); };
  const auto move_both = [&](auto& record) {
    move(record.start_ns);
    move(record.end_ns);
  };
  for (auto& op : trace.ops) {
    if (op.start_ns != 0) move_both(op);
  }
  std::ranges::for_each(trace.calls, move_both);
  std::ranges::for_each(trace.ranges, move_both);
  std::ranges::for_each(trace.overheads, move_both);
  for (auto& allocation : trace.allocations) move(allocation.time_ns);
  for (auto& process : trace.processes) {
    if (process.start_ns) move(*process.start_ns);
    if (process.end_ns) move(*process.end_ns);
  }
}

}  // namespace

std::int64_t checked_time(std::int64_t time_ns) {
  if (time_ns >= -kLimitTimeNs && time_ns <= kLimitTimeNs) return time_ns;
  throw InputError(fmt::format("the time {} ns is out of range", time_ns));
}

std::uint16_t checked_device(std::int64_t device) {
  if (device >= 0 && device <= UINT16_MAX) return device;
  throw InputError(fmt::format("{} is not the number of a device", device));
}

std::string cuda_version(std::int64_t number) {
  return fmt::format("{}.{}", number / 1000, number % 1000 / 10);
}

std::uint32_t TraceBuilder::launch_id(const Launch& launch) {
  const auto [entry, is_new] = launch_ids_.try_emplace(launch, trace_.launches.size());
  if (is_new) trace_.launches.push_back(launch);
  return entry->second;
}

template <class Record>
void TraceBuilder::append(std::vector<Record>& records, Record record, Interval time) {
  if (++records_ > kLimitRecords) {
    throw InputError(
        fmt::format("more than the limit of {} records\n  hint: trace fewer steps", kLimitRecords));
  }
  record.start_ns = checked_time(time.start_ns);
  record.end_ns = std::max(record.start_ns, checked_time(time.end_ns));
  records.push_back(record);
}

void TraceBuilder::add(GpuOp op, Interval time) {
  if (time.start_ns == 0 || time.end_ns < time.start_ns) time = {};
  append(trace_.ops, op, time);
  if (time.end_ns - time.start_ns > kLimitDurationNs) {
    throw InputError(fmt::format("the GPU operation at {} ns lasts over 100 days", time.start_ns));
  }
}

void TraceBuilder::add(ApiCall call, Interval time) { append(trace_.calls, call, time); }

void TraceBuilder::add(TraceRange range, Interval time) { append(trace_.ranges, range, time); }

void TraceBuilder::add(Overhead overhead, Interval time, std::string_view name) {
  overhead.kind = overhead_kind(name);
  append(trace_.overheads, overhead, time);
}

void TraceBuilder::add(Allocation allocation) {
  checked_time(allocation.time_ns);
  trace_.allocations.push_back(allocation);
}

Trace TraceBuilder::finish(std::int64_t epoch_ns) && {
  drop_nested_calls(trace_.calls);
  if (epoch_ns != 0) move_times(trace_, checked_time(epoch_ns));
  std::set<std::uint16_t> used;
  for (const auto& op : trace_.ops) used.insert(op.device);
  std::erase_if(trace_.devices, [&](const auto& device) { return used.erase(device.index) == 0; });
  return std::move(trace_);
}

}  // namespace kerf::import
