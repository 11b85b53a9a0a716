#include "harness/analysis/kernels.hpp"

#include <unordered_map>

namespace kerf {
namespace {

using Counted = std::vector<const CountedLaunch*>;

/// Over the launches that have the value. A ratio is weighted by time, as long launches matter
/// more.
template <class Get>
std::optional<double> mean(const Counted& launches, const Get& get, bool by_time) {
  double sum = 0;
  double weights = 0;
  for (const CountedLaunch* launch : launches) {
    const std::optional<double>& value = get(*launch);
    if (!value) continue;
    const double weight = by_time ? std::max<std::int64_t>(1, launch->duration_ns.value_or(1)) : 1;
    sum += *value * weight;
    weights += weight;
  }
  return weights > 0 ? std::optional(sum / weights) : std::nullopt;
}

Counters mean_counters(const Counted& launches) {
  Counters counters{.launches = std::ssize(launches)};
  for (const auto field : {&Counters::dram_read_bytes, &Counters::dram_write_bytes,
                           &Counters::local_memory_bytes, &Counters::global_memory_bytes,
                           &Counters::active_lanes, &Counters::fp32_flops, &Counters::fp64_flops}) {
    counters.*field = mean(
        launches, [&](const CountedLaunch& launch) { return launch.counters.*field; },
        field == &Counters::active_lanes);
  }
  return counters;
}

}  // namespace

KernelTable::Row& KernelTable::row(const std::string& traced_name) {
  const KernelNames::Name& name = names_[traced_name];
  Row& found = rows_[name.full];
  found.name = name.brief;
  return found;
}

KernelTable::Shape KernelTable::shape(const Trace& trace, std::uint32_t launch,
                                      std::uint16_t device) {
  const TraceDevice* description = find_device(trace, device);
  return {launch == kNone ? Launch{} : trace.launches[launch],
          description ? description->gpu.sm_count : std::nullopt};
}

void KernelTable::add(const DeviceView& view) {
  std::unordered_map<std::uint64_t, Sum> sums;
  for (const GpuOp* op : view.ops) {
    if (op->kind != OpKind::kernel) continue;
    Sum& sum = sums[std::uint64_t{op->name} << 32 | op->launch];
    ++sum.count;
    sum.time_ns += time_of(*op).length();
  }
  for (const auto& [key, part] : sums) {
    Sum& sum = row(view.index().name(key >> 32))
                   .traced[shape(view.trace(), static_cast<std::uint32_t>(key), view.device)];
    sum.count += part.count;
    sum.time_ns += part.time_ns;
  }
}

void KernelTable::add(const Trace& trace, std::span<const CountedLaunch* const> counted) {
  for (const CountedLaunch* launch : counted) {
    Row& found = row((*trace.names)[launch->name]);
    found.counted.push_back(launch);
    Sum& sum = found.counted_shapes[shape(trace, launch->launch, launch->device)];
    ++sum.count;
    sum.time_ns += launch->duration_ns.value_or(0);
  }
}

KernelSummary KernelTable::summarise(const std::string& full_name, const Row& row) {
  KernelSummary kernel{.name = row.name, .full_name = full_name};
  const auto& shapes = row.traced.empty() ? row.counted_shapes : row.traced;
  for (const auto& entry : shapes) {
    kernel.count += entry.second.count;
    kernel.time_ns += entry.second.time_ns;
  }
  const auto& [launch, sm_count] = std::ranges::max_element(shapes, {}, [](const auto& entry) {
                                     return entry.second.time_ns;
                                   })->first;
  kernel.grid = launch.grid;
  kernel.block = launch.block;
  kernel.registers = launch.registers;
  kernel.shared_bytes = launch.shared_bytes;
  kernel.local_bytes = launch.local_bytes;
  kernel.occupancy = {.theoretical = launch.theoretical_occupancy,
                      .limiter = launch.occupancy_limiter};
  if (launch.grid && launch.blocks_per_sm > 0 && sm_count > 0) {
    kernel.waves = volume(*launch.grid) / *launch.blocks_per_sm / *sm_count;
  }
  if (!row.counted.empty()) {
    kernel.counters = mean_counters(row.counted);
    kernel.occupancy.achieved = mean(
        row.counted, [](const CountedLaunch& counted) { return counted.achieved_occupancy; }, true);
  }
  return kernel;
}

std::vector<KernelSummary> KernelTable::summaries() const {
  std::vector<KernelSummary> kernels;
  kernels.reserve(rows_.size());
  for (const auto& [full_name, row] : rows_) kernels.push_back(summarise(full_name, row));
  sort_by(kernels, [](const KernelSummary& kernel) { return -kernel.time_ns; });
  return kernels;
}

std::vector<const CountedLaunch*> counted_launches(const Scope& scope) {
  auto windows = scope.windows();
  Counted counted;
  for (const CountedLaunch& launch : scope.index->trace().counted) {
    if (scope.ranges.empty() ||
        overlap(windows[launch.process], {launch.time_ns, launch.time_ns + 1}) > 0) {
      counted.push_back(&launch);
    }
  }
  return counted;
}

bool is_collective(std::string_view kernel_name) {
  return std::ranges::any_of(
      std::array{"ncclKernel", "ncclDevKernel", "ncclSymDevKernel", "rccl_main_kernel", "nvshmemi_",
                 "mscclKernel", "cross_device_reduce"},
      [&](const char* part) { return kernel_name.find(part) != std::string_view::npos; });
}

}  // namespace kerf
