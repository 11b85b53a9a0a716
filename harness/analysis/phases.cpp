#include "harness/analysis/phases.hpp"

#include "harness/analysis/finding_context.hpp"
#include "harness/trace/kernel_names.hpp"

namespace kerf {
namespace {

std::int64_t compilation_ns(const DeviceView& view) {
  const Trace& trace = view.trace();
  std::vector<Interval> times;
  for (const Overhead& overhead : trace.overheads) {
    if (overhead.kind == OverheadKind::module_loading ||
        overhead.kind == OverheadKind::compilation) {
      times.push_back(time_of(overhead));
    }
  }
  for (const ApiCall& call : trace.calls) {
    const CallKind kind = view.index().kind_of(call);
    if (kind == CallKind::module_loading || kind == CallKind::library_loading) {
      times.push_back(time_of(call));
    }
  }
  const Intervals all = merged(std::move(times));
  return total(view.scope->ranges.empty() ? all : intersect(all, view.span));
}

/// The function in most of the samples of the thread that launched `op`.
std::optional<std::string> main_function(const DeviceView& view, const GpuOp& op, Interval time) {
  const ApiCall* call = view.index().call_of(op);
  if (!call) return {};
  std::map<NameId, std::int64_t> ns;
  for (const std::uint32_t i : view.index().thread_of(*call).samples) {
    const HostSample& sample = view.trace().samples[i];
    if (time.holds(sample.time_ns) && sample.function != 0) {
      ns[sample.function] += view.trace().sample_period_ns;
    }
  }
  if (ns.empty() || greatest(ns)->second <= time.length() / 2) return {};
  return short_kernel_names({view.index().name(greatest(ns)->first)}).front();
}

void add_ends(Phases& phases, std::span<const DeviceView> views) {
  const auto& first =
      *std::ranges::min_element(views, {}, [](const auto& view) { return view.extent().start; });
  const auto& last =
      *std::ranges::max_element(views, {}, [](const auto& view) { return view.extent().end; });
  const auto process_of = [](const DeviceView& view, const GpuOp& op) {
    const auto& processes = view.trace().processes;
    return op.process < processes.size() ? processes[op.process] : TraceProcess{};
  };
  if (const auto start = process_of(first, *first.ops.front()).start_ns) {
    const Interval before{*start, std::max(*start, first.extent().start)};
    phases.before_ns = before.length();
    phases.before_function = main_function(first, *first.ops.front(), before);
  }
  if (const auto end = process_of(last, *last.ops.back()).end_ns; end && !last.trace().cut) {
    const Interval after{std::min(*end, last.extent().end), *end};
    phases.after_ns = after.length();
    phases.after_function = main_function(last, *last.ops.back(), after);
  }
}

}  // namespace

std::int64_t steady_state_start(const DeviceView& view) {
  constexpr std::int64_t kFewestRounds = 3;
  const Interval extent = view.extent();
  if (view.span.size() > 1) return extent.start;
  std::vector<std::int64_t> launches(view.trace().names->size());
  std::vector<std::size_t> firsts;
  for (std::size_t i = 0; i < view.ops.size(); ++i) {
    if (view.ops[i]->kind == OpKind::kernel && launches[view.ops[i]->name]++ == 0)
      firsts.push_back(i);
  }
  const auto launches_of = [&](std::size_t i) { return launches[view.ops[i]->name]; };
  std::erase_if(firsts, [&](std::size_t i) { return launches_of(i) < kFewestRounds; });
  std::int64_t recurring = 0;
  for (const std::size_t i : firsts) recurring += launches_of(i);

  // A rare kernel that first runs late, for output say, does not prolong the warm-up.
  std::size_t steady = 0;
  std::int64_t seen = 0;
  for (auto i = firsts.begin(); i != firsts.end() && seen < recurring - recurring / 20; ++i) {
    steady = *i;
    seen += launches_of(*i);
  }
  if (steady == 0 || steady > view.ops.size() / 2) return extent.start;
  const Interval warm_up{extent.start, view.ops[steady]->start_ns};
  const double pace = static_cast<double>(warm_up.length()) / steady;
  const double steady_pace =
      static_cast<double>(extent.end - warm_up.end) / (view.ops.size() - steady);
  const bool slow = pace > 3 * steady_pace && warm_up.length() > extent.length() / 50 &&
                    overlap(view.kernels, warm_up) < warm_up.length() / 2;
  return slow ? warm_up.end : extent.start;
}

Phases find_phases(std::span<const DeviceView> views) {
  std::vector<Interval> spans;
  for (const DeviceView& view : views)
    spans.insert(spans.end(), view.span.begin(), view.span.end());
  const Intervals during = merged(std::move(spans));
  const DeviceView& busiest =
      *std::ranges::max_element(views, {}, [](const auto& view) { return total(view.busy); });
  const Interval steady{steady_state_start(busiest), busiest.extent().end};

  Phases phases{.during_ns = total(during), .compilation_ns = compilation_ns(busiest)};
  if (steady.start > busiest.extent().start) {
    phases.warm_up_ns = overlap(during, {during.front().start, steady.start});
  }
  if (const auto observed = overlap(busiest.span, steady) - overlap(busiest.lost, steady);
      observed > 0) {
    const std::int64_t working = overlap(busiest.busy, steady) +
                                 overlap(busiest.other_work, steady) +
                                 overlap(busiest.children, steady);
    phases.steady_busy_share = static_cast<double>(working) / observed;
  }
  if (busiest.scope->ranges.empty()) add_ends(phases, views);
  return phases;
}

}  // namespace kerf
