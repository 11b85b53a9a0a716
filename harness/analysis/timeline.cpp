#include "harness/analysis/timeline.hpp"

#include <fmt/format.h>

#include "harness/analysis/idle_findings.hpp"
#include "harness/analysis/kernels.hpp"
#include "harness/analysis/phases.hpp"
#include "harness/analysis/ranges.hpp"
#include "harness/analysis/ranks.hpp"
#include "harness/analysis/transfers.hpp"
#include "reports/format.hpp"

namespace kerf {
namespace {

/// A case's span may end just as its last wait begins, so the ends count too.
std::optional<std::int64_t> count_waits(const DeviceView& view) {
  const auto& calls = view.trace().calls;
  if (calls.empty()) return {};
  const auto start_of = [&](std::uint32_t i) { return calls[i].start_ns; };
  std::int64_t count = 0;
  for (const ProcessId process : view.processes) {
    for (const HostThread* thread : view.index().threads(process)) {
      for (auto i = std::ranges::lower_bound(thread->waits, view.extent().start, {}, start_of);
           i != thread->waits.end() && start_of(*i) <= view.extent().end; ++i) {
        if (view.index().kind_of(calls[*i]) == CallKind::synchronization &&
            overlap(view.span, {start_of(*i) - 1, start_of(*i) + 1}) > 0) {
          ++count;
        }
      }
    }
  }
  return count;
}

Timeline count_work(const DeviceView& view) {
  Timeline timeline{.trace = view.scope->trace,
                    .device = view.device,
                    .rank = rank_of(view),
                    .span_ns = total(view.span),
                    .unobserved_ns = total(view.children) + total(view.lost),
                    .other_work_ns = total(view.other_work),
                    .wait_count = count_waits(view),
                    .transfers = sum_transfers(view)};
  timeline.busy_ns = total(view.busy) + timeline.other_work_ns;
  timeline.idle_ns = timeline.span_ns - timeline.busy_ns - timeline.unobserved_ns;
  for (const GpuOp* op : view.ops) {
    if (op->kind == OpKind::memcpy) ++timeline.memcpy_count;
    if (op->kind == OpKind::memset) ++timeline.memset_count;
    if (op->kind != OpKind::kernel) continue;
    ++timeline.kernel_count;
    timeline.kernel_sum_ns += time_of(*op).length();
  }
  return timeline;
}

std::int64_t floor_ns(const Timeline& timeline, const TimelineOptions& options) {
  return finding_floor_ns(options.untraced_ns.value_or(timeline.span_ns));
}

void find_children(FindingContext& context) {
  const DeviceView& view = context.view;
  std::vector<Interval> awaited;
  std::map<NameId, std::int64_t> by_parent;
  for (const ChildWork& work : view.child_work) {
    if (!work.awaited) continue;
    awaited.push_back(work.time);
    by_parent[work.parent->name] += work.time.length();
  }
  Tally children;
  for (const Interval time : intersect(merged(awaited), view.children)) children.add(time);
  if (!context.matters(children.ns())) return;
  context.add(
      {.id = "dynamic_parallelism",
       .where = context.places.operation({.name = greatest(by_parent)->first}),
       .saving_ns = children.ns(),
       .evidence = {{"parent_launches", awaited.size()}, {"children_ns", children.ns()}},
       .summary = fmt::format("After each of {} launches, kernels that it launched from the device "
                              "run on. No tracer records them, so their time counts as unobserved.",
                              awaited.size()),
       .advice = "Call a device function in place of the child kernel, or launch one larger grid "
                 "from the host."},
      children);
}

void find_memory_pressure(FindingContext& context, std::optional<std::int64_t> peak) {
  const TraceDevice* device = context.view.description();
  const std::int64_t capacity = device ? device->gpu.memory_bytes.value_or(0) : 0;
  if (capacity <= 0 || peak < capacity - capacity / 10) return;
  context.add({.id = "memory_pressure",
               .where = fmt::format("device {}", context.view.device),
               .evidence = {{"peak_bytes", *peak}, {"memory_bytes", capacity}},
               .summary = fmt::format("The program holds {} of the device's {}.",
                                      format_bytes(*peak), format_bytes(capacity)),
               .advice = "A larger input will fail or page. Reuse buffers, use a smaller type, or "
                         "split the problem."},
              {});
}

void add_kernel_findings(FindingContext& context, const KernelNames& names,
                         const KernelSetting& setting) {
  const DeviceView& view = context.view;
  KernelTable table(names);
  table.add(view);
  auto counted = counted_launches(*view.scope);
  std::erase_if(counted,
                [&](const CountedLaunch* launch) { return launch->device != view.device; });
  table.add(view.trace(), counted);
  for (Finding& finding : find_in_kernels(table.summaries(), setting)) {
    std::vector<std::optional<bool>> is_it(view.trace().names->size());
    Tally launches;
    for (const GpuOp* op : view.ops) {
      if (op->kind != OpKind::kernel) continue;
      if (!is_it[op->name]) is_it[op->name] = context.places.operation(*op) == finding.where;
      if (*is_it[op->name]) launches.add(time_of(*op));
    }
    context.add(std::move(finding), launches);
  }
}

/// A tracer slows calls, and hardly anything else. So the time that it added comes off the
/// findings about calls, up to half of them, and any more off all idle time alike.
void remove_tracing(std::vector<Finding>& findings, const Timeline& timeline,
                    std::int64_t untraced_ns) {
  const auto is_about_calls = [](const Finding& finding) {
    return finding.id == "launch_bound" || finding.id == "sync_stall";
  };
  const auto is_about_idle_time = [&](const Finding& finding) {
    return is_about_calls(finding) || finding.id == "host_work" || finding.id == "stutter" ||
           finding.id == "allocation" || finding.id == "first_launch";
  };
  double calls_ns = 0;
  for (const Finding& finding : findings) {
    if (is_about_calls(finding)) calls_ns += finding.saving_ns.value_or(0);
  }
  const double added_ns =
      std::clamp<std::int64_t>(timeline.span_ns - untraced_ns, 0, timeline.idle_ns);
  const double from_calls_ns = std::min(added_ns, calls_ns / 2);
  const double rest_kept =
      1 - (added_ns - from_calls_ns) / std::max(1.0, timeline.idle_ns - from_calls_ns);
  const double work_ns = timeline.span_ns - added_ns;
  for (Finding& finding : findings) {
    if (!finding.saving_ns || is_about_kernel(finding)) continue;
    double kept = std::min(1.0, untraced_ns / std::max(1.0, work_ns));
    if (is_about_idle_time(finding)) kept *= rest_kept;
    if (is_about_calls(finding)) kept *= 1 - from_calls_ns / calls_ns;
    double saving_ns = *finding.saving_ns;
    finding.evidence["traced_saving_ns"] = saving_ns;
    if (finding.id == "round_trip" && added_ns > 0) {
      saving_ns -= finding.evidence.at("idle_ns") * added_ns / timeline.idle_ns;
    }
    finding.saving_ns = static_cast<std::int64_t>(saving_ns * kept);
  }
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.saving_ns && *finding.saving_ns < finding_floor_ns(untraced_ns);
  });
}

}  // namespace

TimelineAnalysis analyse_timeline(const DeviceView& view, const KernelNames& names,
                                  const TimelineOptions& options) {
  TimelineAnalysis analysis{count_work(view)};
  Timeline& timeline = analysis.timeline;
  const Places places(view, names);
  FindingContext context{view, places, options.ceilings, floor_ns(timeline, options),
                         options.may_warm_up ? steady_state_start(view) : view.extent().start};

  IdleFinder idle(context);
  std::array<std::int64_t, kCauseCount> by_cause{};
  for_each_gap(view, [&](const IdleGap& gap) {
    timeline.largest_gap_ns = std::max(timeline.largest_gap_ns, gap.time.length());
    for (const Piece& piece : gap.pieces) {
      by_cause[static_cast<std::size_t>(piece.cause)] += piece.time.length();
    }
    idle.add(gap);
  });
  for (std::size_t cause = 0; cause < kCauseCount; ++cause) {
    if (by_cause[cause] == 0) continue;
    timeline.idle_by_cause.emplace(to_string(static_cast<Cause>(cause)), by_cause[cause]);
  }
  analysis.blind_wait_ns = idle.blind_wait_ns();
  analysis.peak_device_bytes = peak_bytes(view.trace(), view.device, view.extent(), false);

  idle.report();
  find_transfer_waste(context, idle.staging_ns());
  find_children(context);
  const TraceDevice* device = view.description();
  add_kernel_findings(
      context, names,
      kernel_setting(timeline, options, device ? std::optional(device->gpu) : std::nullopt));
  find_unsynchronized_range(context);
  find_memory_pressure(context, analysis.peak_device_bytes);
  analysis.findings = std::move(context.findings);
  if (options.untraced_ns) remove_tracing(analysis.findings, timeline, *options.untraced_ns);
  return analysis;
}

KernelSetting kernel_setting(const Timeline& timeline, const TimelineOptions& options,
                             std::optional<Gpu> gpu) {
  const double wall_share = timeline.kernel_sum_ns > timeline.busy_ns
                                ? 1.0 * timeline.busy_ns / timeline.kernel_sum_ns
                                : 1;
  return {std::move(gpu), options.ceilings, options.precision, floor_ns(timeline, options),
          wall_share};
}

std::optional<std::int64_t> peak_bytes(const Trace& trace, std::uint16_t device, Interval time,
                                       bool own_only) {
  if (trace.allocations.empty()) return {};
  std::int64_t held = 0;
  std::vector<Allocation> changes;
  for (const Allocation& change : trace.allocations) {
    if (change.device != device) continue;
    if (change.time_ns < time.start && !own_only) held += change.bytes;
    if (time.holds(change.time_ns)) changes.push_back(change);
  }
  sort_by(changes, [](const Allocation& change) { return change.time_ns; });
  std::int64_t peak = std::max<std::int64_t>(held, 0);
  for (const Allocation& change : changes) peak = std::max(peak, held += change.bytes);
  return peak;
}

}  // namespace kerf
