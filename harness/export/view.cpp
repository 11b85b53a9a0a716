#include "harness/export/view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "harness/export/tracks.hpp"
#include "reports/error.hpp"

namespace kerf {
namespace {

struct Candidate {
  std::size_t group = 0;
  const SliceTrack* track = nullptr;
  std::size_t lane = 0;
  std::vector<Slice> slices;
  std::int64_t time_ns = 0;
  bool is_kept = false;
};

std::vector<Candidate> candidates_of(Tracks& tracks) {
  std::vector<Candidate> rows;
  for (std::size_t group = 0; group < tracks.groups.size(); ++group) {
    for (SliceTrack& track : tracks.groups[group].tracks) {
      std::size_t lane = 0;
      for (auto& slices : split_into_lanes(std::exchange(track.slices, {}), false)) {
        auto& row = rows.emplace_back(Candidate{group, &track, lane++, std::move(slices)});
        for (const Slice& slice : row.slices) row.time_ns += slice.end_ns - slice.start_ns;
      }
    }
  }
  return rows;
}

bool is_of_device(const Candidate& row) { return row.track->kind <= TrackKind::ops; }

/// Keeps gaps, then operations, then the host's rows; among equals, the outermost and the busiest.
void choose(std::vector<Candidate>& rows, std::size_t groups, ViewLimits left) {
  std::vector<Candidate*> order;
  order.reserve(rows.size());
  for (auto& row : rows) order.push_back(&row);
  std::ranges::stable_sort(order, {}, [](const Candidate* row) {
    return std::tuple(std::min(row->track->kind, TrackKind::ranges), row->lane, -row->time_ns);
  });
  const std::size_t most_spans = left.spans;
  std::vector<std::size_t> rows_in_group(groups);
  for (Candidate* row : order) {
    if (left.rows == 0 || rows_in_group[row->group] == left.rows_in_group) continue;
    if (row->slices.size() > left.spans && is_of_device(*row)) {
      throw InputError(
          fmt::format("a page draws at most {} operations and gaps, and these traces have more\n"
                      "  hint: choose a part with --range, or give fewer traces",
                      most_spans));
    }
    if (row->slices.size() > left.spans) continue;
    row->is_kept = true;
    left.spans -= row->slices.size();
    --left.rows;
    ++rows_in_group[row->group];
  }
}

}  // namespace

TimelineView timeline_view(std::span<const Trace> traces, const DiagnoseOptions& options,
                           const ViewLimits& limits) {
  Tracks tracks = lay_out_tracks(traces, options);
  auto rows = candidates_of(tracks);
  choose(rows, tracks.groups.size(), limits);

  TimelineView view{.labels = std::move(tracks.labels)};
  view.timelines.resize(tracks.timelines.size());
  for (const TrackGroup& group : tracks.groups) {
    if (group.timeline) {
      const TimelineGaps& timeline = tracks.timelines[*group.timeline];
      const std::int64_t origin_ns = tracks.origins_ns[group.trace];
      view.timelines[*group.timeline] = {view.groups.size(), timeline.start_ns - origin_ns,
                                         timeline.end_ns - origin_ns};
    }
    view.groups.push_back({group.title});
  }
  for (Candidate& row : rows) {
    if (!row.is_kept) continue;
    auto& shown =
        view.groups[row.group].rows.emplace_back(ViewRow{row.lane == 0 ? row.track->title : ""});
    shown.spans.reserve(row.slices.size());
    for (const Slice& slice : std::exchange(row.slices, {})) {
      shown.spans.push_back({slice.start_ns, slice.end_ns, slice.label});
    }
  }
  if (const auto omitted = std::ranges::count(rows, false, &Candidate::is_kept); omitted > 0) {
    view.notes.push_back(fmt::format(
        "{} of {} rows are not drawn, to keep the page small. kerf export keeps them all.", omitted,
        rows.size()));
  }
  const auto origin_of = [&](const TrackGroup& group) { return tracks.origins_ns[group.trace]; };
  if (std::ranges::adjacent_find(tracks.groups, std::not_equal_to(), origin_of) !=
      tracks.groups.end()) {
    view.notes.emplace_back("Traces that do not overlap in time each start at 0.");
  }
  return view;
}

}  // namespace kerf
