#include "harness/analysis/kernel_findings.hpp"

#include <fmt/format.h>

#include "harness/analysis/kernels.hpp"
#include "reports/format.hpp"
#include "reports/tensor_cores.hpp"

namespace kerf {
namespace {

/// A kernel that does nothing takes about this long.
constexpr double kEmptyKernelNs = 2'000;
/// In a briefer kernel, launching and draining cost more than anything inside it.
constexpr double kBriefKernelNs = 10'000;
/// A kernel that reaches this share of a ceiling is bound by it.
constexpr double kBoundShare = 0.5;

/// Spills have been measured to slow a kernel three to six times.
constexpr double kMostSpilt = 0.75;

/// A finding, with the share of its kernel's time that it costs if counters tell.
struct Suspicion {
  Finding finding;
  std::optional<double> share;
};

class KernelRules {
 public:
  KernelRules(const KernelSummary& kernel, const KernelSetting& setting)
      : kernel_(kernel),
        setting_(setting),
        counters_(kernel.counters.value_or(Counters{})),
        launch_ns_(static_cast<double>(kernel.time_ns) / kernel.count) {}

  /// Local memory is served by the caches, so its traffic is priced at the rate of L2.
  [[nodiscard]] std::optional<Suspicion> local_memory() const {
    // The slow paths of sin and cos keep this much there, and seldom run.
    constexpr std::int64_t kUsualBytes = 40;
    if (kernel_.local_bytes.value_or(0) <= (counters_.local_memory_bytes ? 0 : kUsualBytes))
      return {};
    Suspicion found{
        {.id = "local_memory",
         .evidence = {{"local_bytes", *kernel_.local_bytes}},
         .summary = fmt::format("Each thread keeps {} bytes in local memory", *kernel_.local_bytes),
         .advice = "Raise the register limit or split the kernel, and index private arrays with "
                   "constants so that they stay in registers."}};
    if (const auto traffic = counters_.local_memory_bytes) {
      found.finding.evidence["traffic_bytes"] = *traffic;
      found.finding.summary += fmt::format(", and a launch moves {} there", format_bytes(*traffic));
      if (const auto rate = l2_bytes_per_s()) {
        const double used_sms =
            has_small_grid() ? volume(*kernel_.grid) / *setting_.gpu->sm_count : 1;
        const double traffic_ns = *traffic * 1e9 / (*rate * used_sms);
        found.share = std::min({traffic_ns / launch_ns_, kMostSpilt, 1 - arithmetic_share()});
      }
    }
    found.finding.summary += '.';
    return found;
  }

  [[nodiscard]] std::optional<Suspicion> small_grid() const {
    if (!has_small_grid() || launch_ns_ < kBriefKernelNs) return {};
    const double blocks = volume(*kernel_.grid);
    const int sms = *setting_.gpu->sm_count;
    Suspicion found{
        {.id = "small_grid",
         .evidence = {{"blocks", blocks}, {"sm_count", sms}},
         .summary = fmt::format("Its grid has work for only {} of the {} SMs.", blocks, sms),
         .advice =
             "Use more and smaller blocks, batch several problems in one launch, or run other "
             "kernels beside it on another stream."}};
    if (kernel_.counters) {
      // Spreading pays only while each SM holds more warps than its four schedulers can run.
      const double warps = kernel_.block ? volume(*kernel_.block) / 32 : 0;
      const double speed_up = std::min(sms / blocks, warps / 4);
      if (speed_up > 1) found.share = std::min(1 - 1 / speed_up, headroom());
    }
    return found;
  }

  [[nodiscard]] std::optional<Suspicion> low_occupancy() const {
    // With a quarter of its warps an SM hides the latency of arithmetic, and with fewer it may not.
    constexpr double kEnough = 0.25;
    const auto& [theoretical, achieved, limiter] = kernel_.occupancy;
    if (!theoretical || *theoretical >= kEnough || has_small_grid() ||
        launch_ns_ < kBriefKernelNs || uses_tensor_cores(kernel_)) {
      return {};
    }
    Suspicion found{
        {.id = "low_occupancy",
         .evidence = {{"theoretical", *theoretical}},
         .summary = fmt::format("An SM holds only {} of its warps{}.", format_percent(*theoretical),
                                limiter ? "; the limiter is " + *limiter : ""),
         .advice =
             limiter == "registers"
                 ? "Use fewer registers for each thread (__launch_bounds__), or split the kernel."
             : limiter == "shared_memory" ? "Use less shared memory for each block."
                                          : "Use blocks of 128 threads or more."}};
    if (achieved) found.finding.evidence["achieved"] = *achieved;
    if (const auto used = utilisation()) {
      found.share = std::min(1 - *theoretical / kEnough, 1 - *used / kBoundShare);
    }
    return found;
  }

  [[nodiscard]] std::optional<Suspicion> idle_threads() const {
    if (!kernel_.grid || !kernel_.block || !counters_.global_memory_bytes) return {};
    const double threads = volume(*kernel_.grid) * volume(*kernel_.block);
    const double bytes = *counters_.global_memory_bytes;
    const double flops = counters_.fp32_flops.value_or(0) + counters_.fp64_flops.value_or(0);
    // A thread that works touches at least one word, or computes.
    const double working = (bytes / 4 + flops) / threads;
    if (bytes == 0 || working > 0.25 || threads < 1e5) return {};
    return Suspicion{
        {.id = "divergence",
         .evidence = {{"threads", threads}, {"global_memory_bytes", bytes}},
         .summary = fmt::format("It starts {:.0f} threads to touch {}, so most exit at once.",
                                threads, format_bytes(bytes)),
         .advice = "Launch only as many threads as there are items, such as one for each boundary "
                   "cell."},
        std::min(1 - working, 1 - kEmptyKernelNs / launch_ns_)};
  }

  [[nodiscard]] std::optional<Suspicion> idle_lanes() const {
    if (counters_.active_lanes.value_or(32) >= 24 || launch_ns_ < kBriefKernelNs) return {};
    const double lanes = *counters_.active_lanes;
    return Suspicion{
        {.id = "divergence",
         .evidence = {{"active_lanes", lanes}},
         .summary = fmt::format("On average {:.1f} of a warp's 32 lanes are active.", lanes),
         .advice = "Give the threads of a warp the same branch and the same amount of work, in "
                   "blocks that are a multiple of 32."},
        std::min(1 - lanes / 32, headroom())};
  }

  [[nodiscard]] std::optional<Suspicion> fp64_in_fp32() const {
    const double fp32 = counters_.fp32_flops.value_or(0);
    const double fp64 = counters_.fp64_flops.value_or(0);
    // FP64 division and square roots use a little FP32, and an FP32 sum may well end in FP64.
    const bool meant_as_fp32 =
        setting_.precision.empty() ? fp32 > fp64 / 4 : setting_.precision == "fp32" && fp32 > 0;
    if (!meant_as_fp32 || fp64 <= (fp32 + fp64) / 20) return {};
    Suspicion found{
        {.id = "fp64_in_fp32",
         .evidence = {{"fp32_flops", fp32}, {"fp64_flops", fp64}},
         .summary = fmt::format("{} of this FP32 kernel's arithmetic is FP64, which runs up to 64 "
                                "times slower on GeForce cards.",
                                format_percent(fp64 / (fp32 + fp64))),
         .advice =
             "Look for double literals and functions: write 0.5f for 0.5, and sqrtf for sqrt."}};
    if (has_ceilings()) {
      const Ceilings& best = *setting_.ceilings;
      const double share =
          fp64 * (1 / best.fp64_flops_per_s - 1 / best.fp32_flops_per_s) * 1e9 / launch_ns_;
      // It is worth knowing even where this card hardly feels it.
      if (saving_ns(share) >= setting_.floor_ns) found.share = share;
    }
    return found;
  }

  [[nodiscard]] std::int64_t saving_ns(double share) const {
    return static_cast<std::int64_t>(std::clamp(share, 0.0, 1.0) * kernel_.time_ns *
                                     setting_.wall_share);
  }

 private:
  [[nodiscard]] bool has_small_grid() const {
    return kernel_.grid && setting_.gpu &&
           volume(*kernel_.grid) < setting_.gpu->sm_count.value_or(0);
  }

  [[nodiscard]] bool has_ceilings() const {
    const auto& best = setting_.ceilings;
    return best && best->fp32_flops_per_s > 0 && best->fp64_flops_per_s > 0 &&
           best->memory_bytes_per_s > 0;
  }

  [[nodiscard]] std::optional<double> l2_bytes_per_s() const {
    if (setting_.ceilings && setting_.ceilings->l2_bytes_per_s > 0) {
      return setting_.ceilings->l2_bytes_per_s;
    }
    if (!setting_.gpu || !setting_.gpu->sm_count) return {};
    // An SM takes a 32-byte sector from L2 in each cycle.
    return 32e6 * *setting_.gpu->sm_count * setting_.gpu->max_sm_clock_mhz.value_or(1500);
  }

  /// At most: an addition is one flop, and takes the slot of an FMA, which is two.
  [[nodiscard]] double arithmetic_share() const {
    if (!has_ceilings()) return 0;
    return (counters_.fp32_flops.value_or(0) / setting_.ceilings->fp32_flops_per_s +
            counters_.fp64_flops.value_or(0) / setting_.ceilings->fp64_flops_per_s) *
           2e9 / launch_ns_;
  }

  /// The share that the kernel reaches of the nearest ceiling.
  [[nodiscard]] std::optional<double> utilisation() const {
    if (!has_ceilings() || !counters_.dram_read_bytes) return {};
    const double dram = *counters_.dram_read_bytes + counters_.dram_write_bytes.value_or(0);
    const double cached = counters_.global_memory_bytes.value_or(0);
    return std::max({arithmetic_share(),
                     dram * 1e9 / setting_.ceilings->memory_bytes_per_s / launch_ns_,
                     cached * 1e9 / l2_bytes_per_s().value_or(1e30) / launch_ns_});
  }

  /// The most that any change inside the kernel could save.
  [[nodiscard]] double headroom() const { return 1 - utilisation().value_or(0); }

  const KernelSummary& kernel_;
  const KernelSetting& setting_;
  Counters counters_;
  double launch_ns_;
};

}  // namespace

std::vector<Finding> find_in_kernels(const std::vector<KernelSummary>& kernels,
                                     const KernelSetting& setting) {
  std::vector<Finding> findings;
  for (const KernelSummary& kernel : kernels) {
    if (kernel.count == 0 || is_collective(kernel.full_name)) continue;
    const KernelRules rules(kernel, setting);
    if (rules.saving_ns(1) < setting.floor_ns) continue;
    const auto idle_threads = rules.idle_threads();
    for (auto suspicion :
         {rules.local_memory(), rules.small_grid(), rules.low_occupancy(),
          idle_threads ? idle_threads : rules.idle_lanes(), rules.fp64_in_fp32()}) {
      if (!suspicion) continue;
      Finding& finding = suspicion->finding;
      if (suspicion->share) finding.saving_ns = rules.saving_ns(*suspicion->share);
      if (finding.saving_ns.value_or(setting.floor_ns) < setting.floor_ns) continue;
      finding.where = kernel.name;
      finding.evidence["kernel_ns"] = kernel.time_ns;
      findings.push_back(std::move(finding));
    }
  }
  return findings;
}

bool is_about_kernel(const Finding& finding) { return finding.evidence.contains("kernel_ns"); }

}  // namespace kerf
