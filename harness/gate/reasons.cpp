#include "harness/gate/reasons.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "reports/format.hpp"

namespace kerf {
namespace {

/// A traced time is a reason if it makes up this much of the case's change.
constexpr double kLeastShare = 0.1;
/// Idle time differs by this much between two traces of the same code.
constexpr double kIdleJitterNs = 3000;
constexpr double kLeastClockChange = 0.01;
constexpr double kLeastOccupancyChange = 0.05;
constexpr std::size_t kMostChanges = 12;

using Format = std::string (*)(double);

std::string whole(double value) { return fmt::format("{}", value); }
std::string megahertz(double value) { return fmt::format("{:.0f} MHz", value); }

Change describe(const std::string& id, const std::optional<std::string>& where,
                const std::string& subject, double base, double next, Format format) {
  return {id, where, base, next, fmt::format("{}: {} -> {}", subject, format(base), format(next))};
}

class Reasons {
 public:
  Reasons(const CaseResult& base, const CaseResult& next, bool time_changed)
      : change_ns_(time_changed ? next.time_ns->median - base.time_ns->median : 0),
        base_ns_(base.time_ns->median) {
    add_iterations(base, next);
    if (base.conditions && next.conditions) add_conditions(*base.conditions, *next.conditions);
    if (base.kernels && next.kernels) add_kernels(*base.kernels, *next.kernels);
    if (base.timeline && next.timeline) {
      add_copies(*base.timeline, *next.timeline);
      add_idle(*base.timeline, *next.timeline);
    }
    if (base.findings && next.findings) add_findings(*base.findings, *next.findings);
  }

  std::vector<Change> ranked() {
    std::ranges::stable_sort(found_, std::greater{}, &Found::share);
    std::vector<Change> changes;
    for (Found& found : found_) {
      if (changes.size() < kMostChanges) changes.push_back(std::move(found.change));
    }
    return changes;
  }

 private:
  struct Found {
    double share;
    Change change;
  };

  /// The part of the case's change that this much time makes up; negative if it goes against it.
  [[nodiscard]] double share_of(double ns) const { return change_ns_ == 0 ? 0 : ns / change_ns_; }

  template <class T>
  void add_if_differs(double share, const char* id, const std::optional<std::string>& where,
                      const std::string& subject, const std::optional<T>& base,
                      const std::optional<T>& next, Format format, double least = 0) {
    if (!base || !next ||
        std::abs(static_cast<double>(*next) - static_cast<double>(*base)) <= least)
      return;
    found_.push_back({share, describe(id, where, subject, static_cast<double>(*base),
                                      static_cast<double>(*next), format)});
  }

  /// For what scales the whole case. It is the cause of the kernels' changes, so it leads them.
  [[nodiscard]] double share_of_factor(double factor) const {
    return std::isfinite(factor) ? 2 * share_of(base_ns_ * (factor - 1)) : 0;
  }

  void add_iterations(const CaseResult& base, const CaseResult& next) {
    const auto count = [](const CaseResult& result) -> std::optional<double> {
      const auto found = result.outputs.find("iterations");
      if (found == result.outputs.end() || found->second.values.size() != 1 ||
          !std::isfinite(found->second.values.front())) {
        return std::nullopt;
      }
      return found->second.values.front();
    };
    add_if_differs(share_of_factor(count(next).value_or(1) / count(base).value_or(1)), "iterations",
                   {}, "solver iterations", count(base), count(next), whole);
  }

  void add_clock(const char* subject, std::optional<int> base, std::optional<int> next) {
    add_if_differs(share_of_factor(1.0 * base.value_or(1) / next.value_or(1)), "clocks", {},
                   subject, base, next, megahertz, kLeastClockChange * base.value_or(0));
  }

  void add_conditions(const Conditions& base, const Conditions& next) {
    add_clock("lowest SM clock", base.min_sm_clock_mhz, next.min_sm_clock_mhz);
    add_clock("memory clock", base.memory_clock_mhz, next.memory_clock_mhz);
    const auto list = [](const Conditions& conditions) {
      const std::set causes(conditions.throttling.begin(), conditions.throttling.end());
      return causes.empty() ? "none" : fmt::format("{}", fmt::join(causes, ", "));
    };
    if (list(base) == list(next)) return;
    found_.push_back({0,
                      {.id = "throttling",
                       .text = fmt::format("throttling: {} -> {}", list(base), list(next))}});
  }

  void add_kernel(const KernelSummary& base, const KernelSummary& next) {
    const double share = share_of(static_cast<double>(next.time_ns - base.time_ns));
    const auto add = [&](const char* id, const char* what, const auto& before, const auto& after,
                         Format format, double least = 0) {
      add_if_differs(share, id, next.name, fmt::format("{} of kernel {}", what, next.name),
                     std::optional(before), std::optional(after), format, least);
    };
    // Among equal shares the order is kept: causes, then the time that they explain.
    add("kernel_count", "launches", base.count, next.count, whole);
    add("spill", "local memory (spills) per thread", base.local_bytes, next.local_bytes,
        format_bytes);
    add("registers", "registers", base.registers, next.registers, whole);
    add("shared_memory", "shared memory", base.shared_bytes, next.shared_bytes, format_bytes);
    add_shape(share, "grid", next.name, base.grid, next.grid);
    add_shape(share, "block", next.name, base.block, next.block);
    add("occupancy", "theoretical occupancy", base.occupancy.theoretical,
        next.occupancy.theoretical, format_percent, 1e-6);
    add("occupancy", "achieved occupancy", base.occupancy.achieved, next.occupancy.achieved,
        format_percent, kLeastOccupancyChange);
    if (share < kLeastShare) return;
    add("memory_traffic", "memory traffic per launch", traffic(base), traffic(next), format_bytes,
        kLeastShare * traffic(base).value_or(0));
    add("kernel_time", "time", base.time_ns, next.time_ns, format_duration);
  }

  static std::optional<double> traffic(const KernelSummary& kernel) {
    const auto& counters = kernel.counters;
    if (!counters || !counters->dram_read_bytes || !counters->dram_write_bytes) return std::nullopt;
    return *counters->dram_read_bytes + *counters->dram_write_bytes;
  }

  using Shape = std::optional<std::array<std::int64_t, 3>>;
  void add_shape(double share, const char* id, const std::string& kernel, Shape base, Shape next) {
    if (!base || !next || base == next) return;
    found_.push_back({share,
                      {.id = id,
                       .where = kernel,
                       .text = fmt::format("{} of kernel {}: {} -> {}", id, kernel,
                                           fmt::join(*base, "x"), fmt::join(*next, "x"))}});
  }

  void add_lone_kernel(const KernelSummary& kernel, bool is_new) {
    const auto time_ns = static_cast<double>(kernel.time_ns);
    found_.push_back({share_of(is_new ? time_ns : -time_ns),
                      {is_new ? "kernel_added" : "kernel_removed", kernel.name,
                       is_new ? 0 : time_ns, is_new ? time_ns : 0,
                       fmt::format("kernel {} is {}: {} in {} {}", kernel.name,
                                   is_new ? "new" : "gone", format_duration(time_ns), kernel.count,
                                   kernel.count == 1 ? "launch" : "launches")}});
  }

  /// Short names depend on their neighbours and full ones on the arguments, so either may match.
  void add_kernels(const std::vector<KernelSummary>& base, const std::vector<KernelSummary>& next) {
    std::set<const KernelSummary*> matched;
    for (const auto name : {&KernelSummary::full_name, &KernelSummary::name}) {
      std::map<std::string_view, const KernelSummary*> unmatched;
      for (const auto& kernel : base) {
        if (!matched.contains(&kernel) && !(kernel.*name).empty())
          unmatched[kernel.*name] = &kernel;
      }
      for (const auto& kernel : next) {
        if (matched.contains(&kernel)) continue;
        if (const auto twin = unmatched.extract(kernel.*name)) {
          matched.insert({twin.mapped(), &kernel});
          add_kernel(*twin.mapped(), kernel);
        }
      }
    }
    for (const auto* side : {&next, &base}) {
      for (const auto& kernel : *side) {
        if (!matched.contains(&kernel)) add_lone_kernel(kernel, side == &next);
      }
    }
  }

  void add_copies(const Timeline& base, const Timeline& next) {
    struct Direction {
      const char* key;
      const char* words;
      Transfer Transfers::*field;
    };
    for (const auto& [key, words, field] : {Direction{"h2d", "host-to-device", &Transfers::h2d},
                                            Direction{"d2h", "device-to-host", &Transfers::d2h},
                                            Direction{"d2d", "device-to-device", &Transfers::d2d},
                                            Direction{"p2p", "peer-to-peer", &Transfers::p2p}}) {
      const Transfer& before = base.transfers.*field;
      const Transfer& after = next.transfers.*field;
      const double share = share_of(static_cast<double>(after.time_ns - before.time_ns));
      const auto bytes = [](const Transfer& copies) {
        return static_cast<double>(copies.bytes.value_or(0));
      };
      if (before.count == after.count && bytes(before) == bytes(after) && share < kLeastShare)
        continue;
      const auto text = [&](const Transfer& copies) -> std::string {
        if (copies.count == 0) return "none";
        return fmt::format("{} ({}{} in {})", copies.count,
                           copies.bytes ? format_bytes(bytes(copies)) : "size unknown",
                           copies.pageable_share > 0 ? ", pageable," : "",
                           format_duration(static_cast<double>(copies.time_ns)));
      };
      found_.push_back({share,
                        {"copy", key, bytes(before), bytes(after),
                         fmt::format("{} copies: {} -> {}", words, text(before), text(after))}});
    }
    add_if_differs(0, "memset", {}, "memsets", std::optional(base.memset_count),
                   std::optional(next.memset_count), whole);
  }

  void add_idle(const Timeline& base, const Timeline& next) {
    const auto add = [&](const char* id, const std::optional<std::string>& where,
                         const std::string& subject, double before, double after) {
      if (!is_plain(after - before)) return;
      found_.push_back(
          {share_of(after - before), describe(id, where, subject, before, after, format_duration)});
    };
    add("unobserved", {}, "unobserved time, as in device-launched kernels", base.unobserved_ns,
        next.unobserved_ns);
    // The tracer adds idle time of its own, so only what busy time leaves unexplained is believed.
    const double rest_ns = change_ns_ - static_cast<double>(next.busy_ns - base.busy_ns);
    // A wait drains the queue and exposes the next launch, so all of that is its doing.
    add_if_differs(std::max(share_of(rest_ns), share_of(next.idle_ns - base.idle_ns)) + kLeastShare,
                   "synchronization", {}, "synchronisations", base.wait_count, next.wait_count,
                   whole);
    if (!is_plain(rest_ns)) return;
    std::map<std::string, std::array<double, 2>> causes;
    for (const auto& [cause, ns] : base.idle_by_cause) causes[cause][0] = ns;
    for (const auto& [cause, ns] : next.idle_by_cause) causes[cause][1] = ns;
    causes.erase("profiler");
    for (const auto& [cause, ns] : causes)
      add("idle", cause, "idle time from " + cause, ns[0], ns[1]);
  }

  [[nodiscard]] bool is_plain(double ns) const {
    return share_of(ns) >= kLeastShare && std::abs(ns) >= kIdleJitterNs;
  }

  void add_findings(const std::vector<Finding>& base, const std::vector<Finding>& next) {
    if (change_ns_ <= 0) return;
    for (const Finding& finding : next) {
      if (std::ranges::count(base, finding.id, &Finding::id) > 0) continue;
      found_.push_back({0,
                        {.id = finding.id,
                         .where = finding.where,
                         .text = fmt::format("new finding {} at {}. {}", finding.id, finding.where,
                                             finding.advice)}});
    }
  }

  double change_ns_;
  double base_ns_;
  std::vector<Found> found_;
};

}  // namespace

std::vector<Change> case_changes(const CaseResult& base, const CaseResult& next,
                                 bool time_changed) {
  return Reasons(base, next, time_changed).ranked();
}

std::vector<Change> setup_changes(const RunReport& base, const RunReport& next) {
  std::vector<Change> changes;
  const auto add = [&](const char* id, const char* subject, const auto& before, const auto& after) {
    if (!before || !after || before == after) return;
    changes.push_back({.id = id, .text = fmt::format("{}: {} -> {}", subject, *before, *after)});
  };
  add("driver", "driver", base.machine.driver, next.machine.driver);
  add("cuda", "CUDA", base.machine.cuda, next.machine.cuda);
  add("cpu", "CPU", base.machine.cpu, next.machine.cpu);
  add("cpu_threads", "CPU threads", base.machine.cpu_threads, next.machine.cpu_threads);
  add("compiler", "compiler", base.build.compiler, next.build.compiler);
  add("fast_math", "fast math", base.build.fast_math, next.build.fast_math);
  if (const auto &before = base.machine.gpu, &after = next.machine.gpu; before && after) {
    add("sm_count", "SMs", before->sm_count, after->sm_count);
    add("clocks", "top SM clock in MHz", before->max_sm_clock_mhz, after->max_sm_clock_mhz);
    add("clocks", "top memory clock in MHz", before->max_memory_clock_mhz,
        after->max_memory_clock_mhz);
  }
  return changes;
}

}  // namespace kerf
