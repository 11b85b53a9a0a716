#include "harness/trace/import/kineto_records.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/trace/import/decimal.hpp"
#include "reports/format.hpp"
#include "reports/json.hpp"

namespace kerf::import {
namespace {

constexpr auto kNowhere = std::string_view::npos;

/// The number in 7, "7" or "stream 7". Other names get one by hashing.
std::uint32_t id_of(std::string_view token) {
  if (const auto number = parse_decimal(token)) return *number;
  token = token.substr(0, token.rfind('"'));
  const auto number = parse_decimal(token.substr(token.rfind(' ') + 1));
  return number ? *number : std::hash<std::string_view>()(token);
}

/// From "Memcpy HtoD (Pageable -> Device)". An array lies in device memory.
Direction direction_of(std::string_view name) {
  const auto to = name.find("to");
  if (to == kNowhere || to == 0 || to + 2 >= name.size()) return Direction::unknown;
  const char from = name[to - 1];
  const char into = name[to + 2];
  const auto on_device = [](char side) { return side == 'D' || side == 'A'; };
  if (from == 'P') return Direction::p2p;
  if (from == 'H' && into == 'H') return Direction::h2h;
  if (from == 'H' && on_device(into)) return Direction::h2d;
  if (on_device(from) && into == 'H') return Direction::d2h;
  return on_device(from) && on_device(into) ? Direction::d2d : Direction::unknown;
}

MemoryKind host_memory_of(std::string_view name) {
  if (name.find("Pageable") != kNowhere) return MemoryKind::pageable;
  if (name.find("Pinned") != kNowhere) return MemoryKind::pinned;
  return name.find("Device -> Device") != kNowhere ? MemoryKind::device : MemoryKind::unknown;
}

RangeKind range_kind(const KinetoEvent& event) {
  if (event.category == Category::annotation) return RangeKind::nested;
  // Operators have a namespace, except for autograd's nodes and in-place methods.
  const bool is_operator = event.category == Category::operation ||
                           event.name.find("::") != kNowhere ||
                           event.name.find("Backward") != kNowhere || event.name.ends_with('_');
  return is_operator ? RangeKind::operation : RangeKind::nested;
}

std::optional<std::int64_t> count_in(const Json& object, const char* key) {
  const auto found = object.find(key);
  if (found == object.end() || !found->is_number_unsigned()) return std::nullopt;
  return found->get<std::int64_t>();
}

std::vector<TraceDevice> devices_in(const Json& properties) {
  std::vector<TraceDevice> devices;
  for (const Json& entry : properties) {
    const auto id = count_in(entry, "id");
    if (!id) continue;
    Gpu gpu{.sm_count = count_in(entry, "numSms"),
            .memory_bytes = count_in(entry, "totalGlobalMem")};
    if (entry.contains("name") && entry["name"].is_string()) gpu.name = entry["name"];
    if (const auto major = count_in(entry, "computeMajor")) {
      gpu.compute_capability =
          fmt::format("{}.{}", *major, count_in(entry, "computeMinor").value_or(0));
    }
    devices.push_back({.index = checked_device(*id), .gpu = gpu});
  }
  return devices;
}

/// PyTorch logs the total that its allocator holds; a trace holds the changes.
void totals_to_changes(std::vector<Allocation>& allocations) {
  std::ranges::stable_sort(allocations, {}, &Allocation::time_ns);
  std::map<std::uint16_t, std::int64_t> totals;
  for (auto& allocation : allocations) {
    allocation.bytes -= std::exchange(totals[allocation.device], allocation.bytes);
  }
  std::erase_if(allocations, [](const Allocation& allocation) { return allocation.bytes == 0; });
}

}  // namespace

KinetoRecords::KinetoRecords() { builder_.trace().processes.emplace_back(); }

void KinetoRecords::add(const KinetoEvent& event) {
  if (event.category == Category::memory) {
    if (!event.start_ns || event.device.value_or(-1) < 0 || event.reserved_bytes < 0) return;
    return builder_.add(Allocation{.time_ns = *event.start_ns,
                                   .bytes = *event.reserved_bytes,
                                   .device = checked_device(*event.device)});
  }
  if (!event.start_ns || !event.duration_ns) {
    throw InputError(fmt::format(R"(the event "{}" has no usable "{}")",
                                 printable(shorten(event.name, 60)),
                                 event.start_ns ? "dur" : "ts"));
  }
  const Interval time{*event.start_ns,
                      checked_time(*event.start_ns) + checked_time(*event.duration_ns)};
  switch (event.category) {
    case Category::kernel:
    case Category::memcpy:
    case Category::memset:
      return add_op(event, time);
    case Category::call:
      if (auto& pid = builder_.trace().processes.front().pid; pid == 0) pid = id_of(event.pid);
      return builder_.add(
          ApiCall{.correlation = static_cast<std::uint32_t>(event.correlation.value_or(0)),
                  .name = builder_.intern(api_name(event.name)),
                  .thread = id_of(event.tid)},
          time);
    case Category::overhead:
      return builder_.add(Overhead{}, time, event.name);
    case Category::counter_range:
      has_counter_ranges_ = true;
      return;
    default:
      return builder_.add(TraceRange{.name = builder_.intern(event.name),
                                     .thread = id_of(event.tid),
                                     .kind = range_kind(event)},
                          time);
  }
}

void KinetoRecords::add_op(const KinetoEvent& event, Interval time) {
  GpuOp op{.correlation = static_cast<std::uint32_t>(event.correlation.value_or(0)),
           .stream = event.stream ? static_cast<std::uint32_t>(*event.stream) : id_of(event.tid),
           .device =
               checked_device(event.device ? *event.device : parse_decimal(event.pid).value_or(0))};
  if (event.category == Category::kernel) {
    op.name = builder_.intern(event.name);
    op.launch = builder_.launch_id({.grid = event.grid,
                                    .block = event.block,
                                    .registers = event.registers,
                                    .shared_bytes = event.shared_bytes});
  } else {
    op.bytes = std::max<std::int64_t>(event.bytes.value_or(-1), -1);
    op.kind = event.category == Category::memset ? OpKind::memset : OpKind::memcpy;
  }
  if (op.kind == OpKind::memcpy) {
    op.direction = direction_of(event.name);
    op.memory = host_memory_of(event.name);
  }
  builder_.add(op, time);
}

bool KinetoRecords::wants(std::string_view key) {
  return key == "baseTimeNanoseconds" || key == "cuda_runtime_version" ||
         key == "deviceProperties" || key == "distributedInfo";
}

void KinetoRecords::set_field(std::string_view key, const std::string& json) {
  Trace& trace = builder_.trace();
  if (key == "baseTimeNanoseconds") {
    const auto base = parse_decimal(json);
    if (!base && json != "null") throw InputError("baseTimeNanoseconds is not a time");
    epoch_ns_ = base.value_or(0);
  } else if (key == "cuda_runtime_version") {
    if (const auto version = parse_decimal(json)) trace.cuda = cuda_version(*version);
  } else if (key == "deviceProperties") {
    trace.devices = devices_in(Json::parse(json, nullptr, false));
  } else {
    trace.processes.front().rank = count_in(Json::parse(json, nullptr, false), "rank");
  }
}

Trace KinetoRecords::finish() && {
  Trace& trace = builder_.trace();
  totals_to_changes(trace.allocations);
  if (trace.ops.empty() && has_counter_ranges_) {
    trace.problems.emplace_back(
        "the profiler was collecting counters, and records no kernels then: trace again without "
        "profiler_metrics");
  } else if (trace.ops.empty() && trace.calls.empty()) {
    trace.problems.emplace_back(
        "it has no kernel, copy or CUDA call in Kineto's categories: give torch.profiler "
        "ProfilerActivity.CUDA");
  }
  return std::move(builder_).finish(epoch_ns_);
}

}  // namespace kerf::import
