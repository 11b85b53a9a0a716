#include "harness/analysis/transfers.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "harness/analysis/idle_gaps.hpp"
#include "reports/format.hpp"

namespace kerf {
namespace {

bool is_copy(const GpuOp& op, Direction direction) {
  return op.kind == OpKind::memcpy && op.direction == direction;
}

bool crosses_bus(const GpuOp& op) {
  return is_copy(op, Direction::h2d) || is_copy(op, Direction::d2h);
}

/// Some of a view's operations, added up.
struct Copies {
  std::int64_t count = 0;
  /// Of those whose size is known.
  double bytes = 0;
  std::int64_t time_ns = 0;
  Intervals times;
  std::map<PathId, std::int64_t> by_path;

  template <class Keep>
  Copies(const DeviceView& view, const Keep& keep) {
    for (const GpuOp* op : view.ops) {
      if (op->kind != OpKind::memcpy || !keep(*op)) continue;
      ++count;
      bytes += std::max<std::int64_t>(0, op->bytes);
      time_ns += time_of(*op).length();
      append(times, time_of(*op));
      const ApiCall* call = view.index().call_of(*op);
      const PathId path =
          call ? view.index().path_at(view.index().thread_of(*call), call->start_ns).value
               : kNoRange;
      by_path[path] += time_of(*op).length();
    }
  }

  [[nodiscard]] double bytes_per_s() const { return time_ns > 0 ? bytes * 1e9 / time_ns : 0; }
  /// The time in which no kernel hid them.
  [[nodiscard]] Tally exposed(const DeviceView& view) const {
    Tally tally;
    for (const Interval time : subtract(times, view.kernels)) tally.add(time);
    return tally;
  }
};

Transfer sum_direction(const DeviceView& view, Direction direction) {
  Transfer sum;
  std::int64_t bytes = 0;
  std::int64_t pageable_bytes = 0;
  bool sizes_known = true;
  bool memory_known = direction == Direction::h2d || direction == Direction::d2h;
  Intervals times;
  for (const GpuOp* op : view.ops) {
    if (!is_copy(*op, direction)) continue;
    ++sum.count;
    sum.time_ns += time_of(*op).length();
    append(times, time_of(*op));
    sizes_known = sizes_known && op->bytes >= 0;
    memory_known = memory_known && op->memory != MemoryKind::unknown;
    bytes += op->bytes;
    if (op->memory == MemoryKind::pageable) pageable_bytes += op->bytes;
  }
  sum.exposed_ns = total(subtract(times, view.kernels));
  if (!sizes_known) return sum;
  sum.bytes = bytes;
  if (sum.time_ns > 0) sum.bytes_per_s = static_cast<double>(bytes) * 1e9 / sum.time_ns;
  if (memory_known && bytes > 0) sum.pageable_share = static_cast<double>(pageable_bytes) / bytes;
  return sum;
}

struct PinnedRate {
  double bytes_per_s = 0;
  bool measured = false;
};

PinnedRate pinned_rate(const FindingContext& context, Direction direction) {
  constexpr std::int64_t kFullRateBytes = 4 << 20;
  if (context.ceilings) {
    const double rate = direction == Direction::h2d ? context.ceilings->pinned_h2d_bytes_per_s
                                                    : context.ceilings->pinned_d2h_bytes_per_s;
    if (rate > 0) return {rate, true};
  }
  const Copies pinned(context.view, [&](const GpuOp& op) {
    return op.direction == direction && op.memory == MemoryKind::pinned &&
           op.bytes >= kFullRateBytes;
  });
  if (pinned.time_ns > 0) return {pinned.bytes_per_s(), true};
  // What 16 lanes carry in practice: PCIe 5 since Hopper, PCIe 4 since Ampere, PCIe 3 before.
  const TraceDevice* device = context.view.description();
  const long major = device && device->gpu.compute_capability
                         ? std::strtol(device->gpu.compute_capability->c_str(), nullptr, 10)
                         : 8;
  return {major >= 9 ? 55e9 : major == 8 ? 25e9 : 12e9};
}

std::string where(const FindingContext& context, const Copies& copies, std::string otherwise) {
  const auto [path, ns] = *greatest(copies.by_path);
  const bool stands_out = ns > copies.time_ns / 2 && context.places.is_telling(path);
  return stands_out ? context.places.range(path) : std::move(otherwise);
}

void find_pageable(FindingContext& context, std::int64_t staging_ns) {
  constexpr double kCopyLatencyNs = 2000;
  const Copies copies(context.view, is_slow_pageable);
  if (copies.time_ns == 0) return;
  double pinned_ns = copies.count * kCopyLatencyNs;
  bool measured = true;
  std::map<Direction, std::int64_t> ns;
  for (const Direction direction : {Direction::h2d, Direction::d2h}) {
    const Copies part(context.view, [&](const GpuOp& op) {
      return op.direction == direction && is_slow_pageable(op);
    });
    if (part.count == 0) continue;
    const PinnedRate rate = pinned_rate(context, direction);
    pinned_ns += part.bytes * 1e9 / rate.bytes_per_s;
    measured = measured && rate.measured;
    ns[direction] = part.time_ns;
  }
  const Tally exposed = copies.exposed(context.view);
  const double slowness = std::max(0.0, 1 - pinned_ns / copies.time_ns);
  const auto saving = staging_ns + static_cast<std::int64_t>(exposed.ns() * slowness);
  if (!context.matters(saving)) return;
  const double pinned = copies.bytes * 1e9 / pinned_ns;
  const double rate = copies.bytes * 1e9 / (copies.time_ns + staging_ns);
  const GpuOp typical{.kind = OpKind::memcpy, .direction = greatest(ns)->first};
  context.add({.id = "pageable_copy",
               .where = where(context, copies, context.places.operation(typical)),
               .saving_ns = saving,
               .evidence = {{"copies", copies.count},
                            {"bytes", copies.bytes},
                            {"bytes_per_s", rate},
                            {"pinned_bytes_per_s", pinned},
                            {"staging_ns", staging_ns}},
               .summary = fmt::format(
                   "Pageable copies move {} at {}; pinned ones would reach {} ({}).",
                   format_bytes(copies.bytes), format_si(rate, "B/s"), format_si(pinned, "B/s"),
                   measured ? "measured" : "assumed for this GPU's link"),
               .advice = "Allocate the host's buffers with cudaMallocHost, or pin them with "
                         "cudaHostRegister (pin_memory in PyTorch)."},
              exposed);
}

/// Between one kernel and the next, an array comes to the host and one of like size goes back.
void find_round_trips(FindingContext& context) {
  constexpr double kLikeSize = 4.5;
  const DeviceView& view = context.view;
  const auto is_array = [](const GpuOp& op) {
    return crosses_bus(op) && op.bytes >= kBulkBytes && op.memory != MemoryKind::managed;
  };
  const Copies copies(view, is_array);
  if (copies.count < 4) return;
  // A pageable copy keeps the host in its call for longer than it keeps the device.
  std::vector<Interval> copying = copies.times;
  for (const GpuOp* op : view.ops) {
    const ApiCall* call = is_array(*op) ? view.index().call_of(*op) : nullptr;
    if (call) copying.push_back(time_of(*call));
  }
  copying = merged(std::move(copying));
  Tally trips;
  std::int64_t stopped_ns = 0;
  std::int64_t idle_ns = 0;
  double trip_bytes = 0;
  auto next = view.ops.begin();
  for (const Interval stop : subtract(subtract(view.span, view.kernels), view.children)) {
    double down = 0;
    double up = 0;
    for (; next != view.ops.end() && (*next)->start_ns < stop.end; ++next) {
      const GpuOp& op = **next;
      if (!is_array(op) || op.end_ns <= stop.start) continue;
      if (op.direction == Direction::d2h) down += op.bytes;
      if (op.direction == Direction::h2d && down > 0) up += op.bytes;
    }
    if (up == 0 || up > down * kLikeSize || down > up * kLikeSize) continue;
    // A long stretch between the copies is the host's work, which has a finding of its own.
    std::int64_t ns = stop.length();
    for_each_outside(copying, stop, [&](Interval between) {
      if (between.length() >= kShortGapNs) ns -= between.length();
    });
    trips.add(stop, ns);
    idle_ns += std::max<std::int64_t>(0, ns - overlap(view.busy, stop));
    stopped_ns += stop.length();
    trip_bytes += down + up;
  }
  if (trips.count() < 2 || !context.matters(stopped_ns)) return;
  context.add(
      {.id = "round_trip",
       .where = where(context, copies, "d2h copy, then h2d copy"),
       .saving_ns = context.matters(trips.ns()) ? std::optional(trips.ns()) : std::nullopt,
       .evidence = {{"trips", trips.count()},
                    {"bytes", trip_bytes},
                    {"stopped_ns", stopped_ns},
                    {"idle_ns", idle_ns}},
       .summary =
           fmt::format("Data goes to the host and back {} times, {} a trip, and no kernel runs "
                       "for {} each time.",
                       trips.count(), format_bytes(trip_bytes / trips.count()),
                       format_duration(static_cast<double>(stopped_ns) / trips.count())),
       .advice = "Keep the data on the device, and do the host's part of the step in a kernel. If "
                 "the copies are of different data, overlap them with kernels."},
      trips);
}

void find_device_copies(FindingContext& context) {
  const Copies copies(context.view, [](const GpuOp& op) {
    return op.direction == Direction::d2d && op.memory != MemoryKind::managed;
  });
  const Tally exposed = copies.exposed(context.view);
  if (copies.count < 2 || !context.matters(exposed.ns())) return;
  context.add(
      {.id = "device_copy",
       .where = where(context, copies, "d2d copy"),
       .saving_ns = exposed.ns(),
       .evidence = {{"copies", copies.count}, {"bytes", copies.bytes}},
       .summary = fmt::format("{} copies move data within the device, {} each.", copies.count,
                              format_duration(1.0 * copies.time_ns / copies.count)),
       .advice = "Write the new state to a second buffer and swap the pointers."},
      exposed);
}

// A kernel stalls while its pages arrive, so it hides none of this time.
void find_paging(FindingContext& context) {
  const Copies copies(context.view,
                      [](const GpuOp& op) { return op.memory == MemoryKind::managed; });
  Tally paging;
  for (const Interval time : copies.times) paging.add(time);
  if (!context.matters(paging.ns())) return;
  context.add({.id = "managed_paging",
               .where = where(context, copies, "unified memory"),
               .saving_ns = paging.ns(),
               .evidence = {{"migrations", copies.count}, {"bytes", copies.bytes}},
               .summary = fmt::format("Unified memory migrates {} in {} pieces.",
                                      format_bytes(copies.bytes), copies.count),
               .advice = "Prefetch with cudaMemPrefetchAsync, and keep the host away from the data "
                         "between kernels."},
              paging);
}

}  // namespace

Transfers sum_transfers(const DeviceView& view) {
  return {sum_direction(view, Direction::h2d), sum_direction(view, Direction::d2h),
          sum_direction(view, Direction::d2d), sum_direction(view, Direction::p2p)};
}

bool is_slow_pageable(const GpuOp& op) {
  return crosses_bus(op) && op.memory == MemoryKind::pageable && op.bytes >= 64 << 10;
}

void find_transfer_waste(FindingContext& context, std::int64_t staging_ns) {
  find_pageable(context, staging_ns);
  find_round_trips(context);
  find_device_copies(context);
  find_paging(context);
}

}  // namespace kerf
