#include "harness/analysis/case_profile.hpp"

#include <cmath>
#include <numeric>

#include "harness/analysis/analysis.hpp"
#include "harness/analysis/finding_context.hpp"
#include "harness/analysis/inputs.hpp"
#include "harness/trace/kernel_names.hpp"

namespace kerf {
namespace {

struct CaseRanges {
  Interval time;
  std::uint32_t whole = 0;
  std::vector<std::uint32_t> invocations;
};

std::optional<CaseRanges> find_case(const TraceIndex& index, const std::string& id) {
  const RangeTree& tree = index.tree();
  const auto& ranges = index.trace().ranges;
  const auto whole = std::ranges::find_if(tree.ranges(), [&](std::uint32_t i) {
    return tree[tree.path_of(i)].depth == 1 && index.name(ranges[i].name) == id;
  });
  if (whole == tree.ranges().end()) return {};
  CaseRanges found{time_of(ranges[*whole]), *whole};
  for (const std::uint32_t i : tree.opened_during(found.time, ranges[*whole].process)) {
    // The case's own code may use the name too, further in.
    const bool is_inner =
        !found.invocations.empty() && ranges[i].start_ns < ranges[found.invocations.back()].end_ns;
    if (!is_inner && index.name(ranges[i].name) == "measured") found.invocations.push_back(i);
  }
  return found;
}

/// The harness ends each invocation with a wait, and waking from it is not the case's idle time.
std::int64_t start_of_last_wait(const TraceIndex& index, const TraceRange& invocation) {
  const auto& calls = index.trace().calls;
  const auto& made = index.thread_of(invocation).calls;
  const auto after = std::ranges::lower_bound(made, invocation.end_ns, {},
                                              [&](std::uint32_t i) { return calls[i].start_ns; });
  if (after == made.begin()) return kNever;
  const ApiCall& last = calls[after[-1]];
  const bool is_ours =
      last.start_ns > invocation.start_ns && index.kind_of(last) == CallKind::synchronization;
  // Another thread may still launch while this one waits.
  const bool is_quiet = index.launched_during({last.start_ns, invocation.end_ns}).empty();
  return is_ours && is_quiet ? last.start_ns : kNever;
}

/// The mean of the middle half: a median would stick to the 32 ns steps of the GPU's clock.
double interquartile_mean(std::vector<double> values) {
  std::ranges::sort(values);
  const auto cut = static_cast<std::ptrdiff_t>((values.size() + 1) / 4);
  return std::accumulate(values.begin() + cut, values.end() - cut, 0.0) /
         (std::ssize(values) - 2 * cut);
}

/// Replaces each kernel's time by its typical time over the invocations that launch it as often.
void average_times(std::vector<KernelSummary>& kernels, const TraceIndex& index,
                   const std::vector<std::uint32_t>& invocations) {
  std::map<NameId, std::size_t> rows;
  const auto row_of = [&](NameId name) {
    const auto [row, is_new] = rows.try_emplace(name);
    if (is_new) {
      row->second =
          std::ranges::find(kernels, demangle(index.name(name)), &KernelSummary::full_name) -
          kernels.begin();
    }
    return row->second;
  };
  std::vector<std::vector<double>> times(kernels.size());
  for (const std::uint32_t invocation : invocations) {
    // The last row takes the kernels that the reported invocation did not launch.
    std::vector<std::pair<std::int64_t, double>> sums(kernels.size() + 1);
    for (const GpuOp* op : index.launched_during(time_of(index.trace().ranges[invocation]))) {
      if (op->kind != OpKind::kernel) continue;
      auto& [count, ns] = sums[row_of(op->name)];
      ++count;
      ns += time_of(*op).length();
    }
    for (std::size_t k = 0; k < kernels.size(); ++k) {
      if (sums[k].first == kernels[k].count) times[k].push_back(sums[k].second);
    }
  }
  for (std::size_t k = 0; k < kernels.size(); ++k) {
    if (!times[k].empty()) kernels[k].time_ns = std::llround(interquartile_mean(times[k]));
  }
  sort_by(kernels, [](const KernelSummary& kernel) { return -kernel.time_ns; });
}

TimelineOptions options_for(const CaseResult& result, const DiagnoseOptions& options) {
  TimelineOptions timeline{options.ceilings, result.precision};
  if (result.time_ns && result.time_ns->median >= 1) {
    timeline.untraced_ns = std::llround(result.time_ns->median);
  }
  return timeline;
}

/// A program's time is its wall time or a number that it prints, which need not be that of its
/// span, so its savings stay those of the traced run.
TimelineOptions options_for_program(const CaseResult& result, const DiagnoseOptions& options) {
  return {options.ceilings, result.precision};
}

void keep_busiest(CaseResult& result, Diagnosis diagnosis) {
  const auto& timelines = diagnosis.timelines;
  const auto busiest = std::ranges::max_element(timelines, {}, &Timeline::busy_ns);
  std::erase_if(diagnosis.findings, [&](const Finding& finding) {
    return finding.timeline != busiest - timelines.begin() && finding.id != "rank_imbalance" &&
           finding.id != "shared_gpu";
  });
  for (Finding& finding : diagnosis.findings) {
    if (finding.timeline != busiest - timelines.begin()) finding.intervals.clear();
    finding.timeline = 0;
  }
  result.timeline.reset();
  if (busiest != timelines.end()) result.timeline.emplace(*busiest).trace = 0;
  result.kernels = std::move(diagnosis.kernels);
  result.ranges = std::move(diagnosis.ranges);
  result.findings = std::move(diagnosis.findings);
  result.peak_device_bytes = diagnosis.peak_device_bytes;
  result.health = diagnosis.health;
}

bool merge_counters(CaseResult& result, std::span<const Scope> scopes,
                    const TimelineOptions& options) {
  if (!result.kernels || !result.timeline || !result.findings) return false;
  bool merged_any = false;
  for (const KernelSummary& counted : counted_kernels(scopes)) {
    const auto kernel =
        std::ranges::find(*result.kernels, counted.full_name, &KernelSummary::full_name);
    if (kernel == result.kernels->end()) continue;
    kernel->counters = counted.counters;
    kernel->occupancy.achieved = counted.occupancy.achieved;
    merged_any = true;
  }
  if (!merged_any) return false;

  auto& findings = *result.findings;
  auto redone = find_in_kernels(*result.kernels,
                                kernel_setting(*result.timeline, options, first_gpu(scopes)));
  for (Finding& finding : redone) {
    finding.timeline = 0;
    const auto earlier = std::ranges::find_if(findings, [&](const Finding& old) {
      return is_about_kernel(old) && old.where == finding.where;
    });
    if (earlier != findings.end()) finding.intervals = earlier->intervals;
  }
  std::erase_if(findings, is_about_kernel);
  findings.insert(findings.end(), redone.begin(), redone.end());
  sort_findings(findings);
  return true;
}

}  // namespace

SuiteTrace::SuiteTrace(const Trace& trace) : index_(std::make_unique<TraceIndex>(trace)) {}
SuiteTrace::~SuiteTrace() = default;

bool SuiteTrace::add_profile(CaseResult& result, const DiagnoseOptions& options) const {
  auto found = find_case(*index_, result.id);
  if (!found || found->invocations.empty()) return false;
  const Trace& trace = index_->trace();
  auto& invocations = found->invocations;
  sort_by(invocations, [&](std::uint32_t i) { return time_of(trace.ranges[i]).length(); });
  const std::uint32_t typical = invocations[(invocations.size() - 1) / 2];
  const Scope scope{index_.get(),
                    0,
                    {typical},
                    index_->tree().path_of(typical),
                    start_of_last_wait(*index_, trace.ranges[typical])};

  TimelineOptions timeline = options_for(result, options);
  timeline.may_warm_up = false;
  keep_busiest(result, Analysis({&scope, 1}, options.parent_kernels, timeline).diagnosis);
  average_times(*result.kernels, *index_, invocations);
  if (result.timeline) {
    result.peak_device_bytes = peak_bytes(trace, result.timeline->device, found->time, true);
  }
  result.health = index_->health(found->time);
  // A later case's crash cuts the trace, and takes nothing from a case whose kernels are all there.
  result.health->cut = trace.cut && result.health->unmatched > 0;
  return true;
}

bool SuiteTrace::add_counters(CaseResult& result, const DiagnoseOptions& options) const {
  const auto found = find_case(*index_, result.id);
  if (!found) return false;
  const Scope scope{index_.get(), 0,
                    found->invocations.empty() ? std::vector{found->whole} : found->invocations};
  return merge_counters(result, {&scope, 1}, options_for(result, options));
}

bool add_program_profile(CaseResult& result, std::span<const Trace> traces,
                         const DiagnoseOptions& options) {
  const Inputs inputs(traces, options.range);
  Analysis analysis(inputs.scopes(), options.parent_kernels, options_for_program(result, options));
  if (analysis.views.empty()) return false;
  keep_busiest(result, std::move(analysis.diagnosis));
  return true;
}

bool add_program_counters(CaseResult& result, std::span<const Trace> traces,
                          const DiagnoseOptions& options) {
  const Inputs inputs(traces, options.range);
  return merge_counters(result, inputs.scopes(), options_for_program(result, options));
}

std::optional<std::int64_t> range_duration_ns(std::span<const Trace> traces,
                                              const std::string& name) {
  std::optional<std::int64_t> longest;
  const Inputs inputs(traces, name);
  for (const Scope& scope : inputs.scopes()) {
    for (const auto& entry : scope.windows()) {
      longest = std::max(longest.value_or(0), total(entry.second));
    }
  }
  return longest;
}

}  // namespace kerf
