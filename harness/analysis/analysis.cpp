#include "harness/analysis/analysis.hpp"

#include "harness/analysis/finding_context.hpp"
#include "harness/analysis/kernels.hpp"
#include "harness/analysis/ranges.hpp"
#include "harness/analysis/ranks.hpp"

namespace kerf {
namespace {

std::vector<KernelSummary> summarise_kernels(std::span<const DeviceView> views,
                                             std::span<const Scope> scopes,
                                             const KernelNames& names) {
  KernelTable table(names);
  for (const DeviceView& view : views) table.add(view);
  for (const Scope& scope : scopes) table.add(scope.index->trace(), counted_launches(scope));
  return table.summaries();
}

Health sum_health(std::span<const Scope> scopes) {
  Health sum;
  for (const Scope& scope : scopes) {
    const Health health = scope.index->health();
    sum = {sum.dropped + health.dropped, sum.zero_stamped + health.zero_stamped,
           sum.unmatched + health.unmatched, sum.clock_skewed + health.clock_skewed,
           sum.cut || health.cut};
  }
  return sum;
}

}  // namespace

Analysis::Analysis(std::span<const Scope> scopes, const std::vector<std::string>& parent_kernels,
                   const TimelineOptions& options)
    : views(view_devices(scopes, parent_kernels)) {
  const KernelNames names(views, scopes);
  diagnosis.kernels = summarise_kernels(views, scopes, names);
  diagnosis.ranges = summarise_ranges(scopes);
  diagnosis.health = sum_health(scopes);
  for (const DeviceView& view : views) {
    const TimelineAnalysis& analysis =
        timelines.emplace_back(analyse_timeline(view, names, options));
    for (const Finding& finding : analysis.findings) {
      diagnosis.findings.emplace_back(finding).timeline = diagnosis.timelines.size();
    }
    diagnosis.timelines.push_back(analysis.timeline);
    diagnosis.peak_device_bytes = std::max(diagnosis.peak_device_bytes, analysis.peak_device_bytes);
  }
  if (views.empty()) {
    // With counters alone, the kernels' time stands in for the span.
    Timeline kernels;
    for (const KernelSummary& kernel : diagnosis.kernels) kernels.span_ns += kernel.time_ns;
    diagnosis.findings =
        find_in_kernels(diagnosis.kernels, kernel_setting(kernels, options, first_gpu(scopes)));
  } else {
    compare_ranks(views, diagnosis);
  }
  sort_findings(diagnosis.findings);
}

std::vector<KernelSummary> counted_kernels(std::span<const Scope> scopes) {
  return summarise_kernels({}, scopes, KernelNames({}, scopes));
}

std::optional<Gpu> first_gpu(std::span<const Scope> scopes) {
  for (const Scope& scope : scopes) {
    const Trace& trace = scope.index->trace();
    if (trace.ops.empty() && trace.counted.empty()) continue;
    const auto device = trace.ops.empty() ? trace.counted.front().device : trace.ops.front().device;
    if (const TraceDevice* found = find_device(trace, device)) return found->gpu;
  }
  return {};
}

}  // namespace kerf
