#include "harness/analysis/gaps.hpp"

#include <array>
#include <tuple>

#include "harness/analysis/idle_gaps.hpp"
#include "harness/analysis/inputs.hpp"
#include "harness/analysis/naming.hpp"

namespace kerf {
namespace {

Cause main_cause(const IdleGap& gap) {
  std::array<std::int64_t, kCauseCount> ns{};
  for (const Piece& piece : gap.pieces) {
    ns[static_cast<std::size_t>(piece.cause)] += piece.time.length();
  }
  return static_cast<Cause>(std::ranges::max_element(ns) - ns.begin());
}

TimelineGaps list_gaps(const DeviceView& view, const KernelNames& kernels) {
  TimelineGaps timeline{view.scope->trace, view.device, view.extent().start, view.extent().end};
  const Places places(view, kernels);
  std::map<std::tuple<PathId, NameId, OpLabel, OpLabel>, std::uint32_t> known;
  const auto place_of = [&](PathId path, NameId function, const GpuOp* before, const GpuOp* after) {
    if (!places.is_telling(path)) path = kNoRange;
    if (path != kNoRange) function = 0;
    if (path != kNoRange || function != 0) before = after = nullptr;
    const auto [place, is_new] = known.try_emplace(
        {path, function, label_of(before), label_of(after)}, timeline.places.size());
    if (is_new) {
      timeline.places.push_back(path != kNoRange ? places.range(path)
                                : function != 0  ? places.function(function)
                                                 : places.between(before, after));
    }
    return place->second;
  };
  const auto add = [&](Interval time, std::uint32_t place, Cause cause) {
    timeline.gaps.push_back({time.start, time.end, place, cause});
  };

  for_each_gap(view, [&](const IdleGap& gap) {
    if (gap.is_short) {
      add(gap.time, place_of(gap.path, 0, gap.before, gap.after), main_cause(gap));
      return;
    }
    for (const Piece& piece : gap.pieces) {
      const NameId function = piece.sample ? piece.sample->function : piece.activity;
      const std::uint32_t place = place_of(piece.path, function, gap.before, gap.after);
      if (&piece != gap.pieces.data() && timeline.gaps.back().place == place &&
          timeline.gaps.back().cause == piece.cause) {
        timeline.gaps.back().end_ns = piece.time.end;
      } else {
        add(piece.time, place, piece.cause);
      }
    }
  });

  auto work = view.child_work.begin();
  for (const Interval time : view.children) {
    while (work + 1 != view.child_work.end() && work->time.end <= time.start) ++work;
    add(time, place_of(kNoRange, 0, work->parent, nullptr), Cause::children);
  }
  if (!view.lost.empty()) timeline.places.emplace_back("no records");
  for (const Interval time : view.lost) add(time, timeline.places.size() - 1, Cause::lost_records);
  sort_by(timeline.gaps, [](const Gap& gap) { return gap.start_ns; });
  return timeline;
}

}  // namespace

std::string_view to_string(Cause cause) {
  constexpr std::array<std::string_view, kCauseCount> kNames = {
      "host_code",  "file_io",        "mpi",        "asleep",      "synchronization", "copy_call",
      "allocation", "module_loading", "other_call", "profiler",    "launch",          "dependency",
      "dispatch",   "unexplained",    "children",   "lost_records"};
  return kNames[static_cast<std::size_t>(cause)];
}

std::vector<TimelineGaps> find_gaps(std::span<const Trace> traces, const DiagnoseOptions& options) {
  const Inputs inputs(traces, options.range);
  const auto views = view_devices(inputs.scopes(), options.parent_kernels);
  const KernelNames kernels(views, inputs.scopes());
  std::vector<TimelineGaps> timelines;
  timelines.reserve(views.size());
  for (const DeviceView& view : views) timelines.push_back(list_gaps(view, kernels));
  return timelines;
}

}  // namespace kerf
