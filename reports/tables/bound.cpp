#include "reports/tables/bound.hpp"

#include <algorithm>
#include <array>

#include "reports/tensor_cores.hpp"

namespace kerf {
namespace {

/// Kernels below this share of both ceilings are limited by neither.
constexpr double kFarFromCeiling = 0.1;
/// From this share on, a ceiling is the bound whatever else was left unmeasured.
constexpr double kNearCeiling = 0.5;
/// Counters speak for a case if the counted kernels take this share of its kernels' time.
constexpr double kMostlyCounted = 0.9;
/// More GPU work than this many times the case's time cannot have lain inside that time.
constexpr double kMostBusy = 1.1;

/// Where the time of one untraced invocation went.
struct Spending {
  double kernels = 0;
  double transfers = 0;
  double launches = 0;
  double host = 0;
};

Spending spending_of(const Timeline& timeline, double untraced_ns) {
  const Transfers& copies = timeline.transfers;
  Spending spent;
  // Copies in opposite directions can overlap, so their sum may exceed the time they took.
  spent.transfers =
      std::min<double>(timeline.busy_ns,
                       0.0 + copies.h2d.exposed_ns + copies.d2h.exposed_ns + copies.p2p.exposed_ns);
  spent.kernels = static_cast<double>(timeline.busy_ns) - spent.transfers;
  // Unobserved time is spent in launches from the device.
  spent.launches = timeline.unobserved_ns;

  // Tracing stretches the gaps, so they are scaled to fill what the work leaves of the real time.
  const double idle_ns = std::max(0.0, untraced_ns - timeline.busy_ns - timeline.unobserved_ns);
  Spending idle;
  for (const auto& [cause, ns] : timeline.idle_by_cause) {
    if (cause == "profiler") continue;
    const bool is_host = cause == "host_code" || cause == "file_io" || cause == "mpi" ||
                         cause == "asleep" || cause == "allocation" || cause == "module_loading";
    (is_host ? idle.host : cause == "copy_call" ? idle.transfers : idle.launches) += ns;
  }
  const double traced_ns = idle.host + idle.transfers + idle.launches;
  const double scale = traced_ns > idle_ns ? idle_ns / traced_ns : 1;
  spent.transfers += idle.transfers * scale;
  spent.launches += idle.launches * scale;
  spent.host += idle.host * scale;
  // A whole program also starts and ends outside its span. A small excess is only noise.
  const double outside_ns = idle_ns - traced_ns * scale;
  if (outside_ns > untraced_ns / 4) spent.host += outside_ns;
  return spent;
}

/// The nearer ceiling, by the work that the case declares or that the hardware counted. Empty if
/// that one is far off and the distance to the other is not known.
std::optional<Bound> ceiling_bound(const CaseResult& result,
                                   const std::optional<Ceilings>& ceilings) {
  const Throughput declared = result.throughput.value_or(Throughput{});
  double arithmetic = declared.flops_share.value_or(0);
  double memory = declared.memory_share.value_or(0);
  bool knows_both = declared.flops_share && declared.memory_share;
  if (result.kernels && ceilings && ceilings->fp32_flops_per_s > 0 &&
      ceilings->fp64_flops_per_s > 0 && ceilings->memory_bytes_per_s > 0) {
    double fp32_s = 0, fp64_s = 0, memory_s = 0, kernel_ns = 0, counted_ns = 0;
    for (const auto& kernel : *result.kernels) {
      const auto work = counted_work(kernel).value_or(CountedWork{});
      kernel_ns += static_cast<double>(kernel.time_ns);
      if (declared.flops_share || !uses_tensor_cores(kernel)) counted_ns += work.kernel_ns;
      fp32_s += work.fp32_flops / ceilings->fp32_flops_per_s;
      fp64_s += work.fp64_flops / ceilings->fp64_flops_per_s;
      // A counted launch can find L2 colder than a timed one does, and so overstate its traffic.
      if (declared.fits_in_l2.value_or(false)) continue;
      memory_s += std::min(work.dram_bytes / ceilings->memory_bytes_per_s, work.kernel_ns * 1e-9);
    }
    knows_both |= counted_ns > kMostlyCounted * kernel_ns;
    const double time_s = result.time_ns->median * 1e-9;
    arithmetic = std::max({arithmetic, fp32_s / time_s, fp64_s / time_s});
    memory = std::max(memory, memory_s / time_s);
  }
  if (!knows_both && std::max(arithmetic, memory) < kNearCeiling) return std::nullopt;
  return arithmetic >= memory ? Bound{"arithmetic", arithmetic} : Bound{"memory", memory};
}

}  // namespace

std::optional<CountedWork> counted_work(const KernelSummary& kernel) {
  const auto& counters = kernel.counters;
  if (!counters || !counters->fp32_flops || !counters->fp64_flops || !counters->dram_read_bytes ||
      !counters->dram_write_bytes) {
    return std::nullopt;
  }
  const auto launches = static_cast<double>(kernel.count);
  return CountedWork{*counters->fp32_flops * launches, *counters->fp64_flops * launches,
                     (*counters->dram_read_bytes + *counters->dram_write_bytes) * launches,
                     static_cast<double>(kernel.time_ns)};
}

std::optional<Bound> bound_of(const CaseResult& result, const std::optional<Ceilings>& ceilings) {
  if (result.processor != Processor::gpu || !result.time_ns || result.time_ns->median <= 0) {
    return std::nullopt;
  }
  const double time_ns = result.time_ns->median;
  // A program, which declares no work, may print the time of one part and is still traced whole.
  if (!result.throughput && result.timeline && result.timeline->busy_ns > kMostBusy * time_ns)
    return std::nullopt;
  const auto ceiling = ceiling_bound(result, ceilings);
  // With no whole trace, only a case near a ceiling is known not to be waiting for something.
  if (!result.timeline || (result.health && (result.health->dropped > 0 || result.health->cut))) {
    return ceiling && ceiling->share >= kNearCeiling ? ceiling : std::nullopt;
  }

  const Spending spent = spending_of(*result.timeline, time_ns);
  const std::array outside = {Bound{"transfers", spent.transfers / time_ns},
                              Bound{"launches", spent.launches / time_ns},
                              Bound{"host", spent.host / time_ns}};
  Bound largest = std::ranges::max(outside, {}, &Bound::share);
  largest.share = std::min(largest.share, 1.0);
  const bool kernels_dominate = spent.kernels >= spent.transfers + spent.launches + spent.host;
  if (!kernels_dominate) return largest;
  if (!ceiling || ceiling->share >= kFarFromCeiling) return ceiling;
  return Bound{"latency", std::min(spent.kernels / time_ns, 1.0)};
}

}  // namespace kerf
