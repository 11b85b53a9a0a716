#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/analysis/gaps.hpp"
#include "reports/page/timeline_view.hpp"

namespace kerf {

struct Slice {
  /// From the origin of its trace.
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  /// Index into Tracks::labels.
  std::uint32_t label = 0;
  /// Index into the gaps, operations, ranges or calls, by the kind of its track.
  std::uint32_t record = 0;
};

enum class TrackKind : std::uint8_t { gaps, ops, ranges, calls };

struct SliceTrack {
  std::string title;
  TrackKind kind = TrackKind::ops;
  /// By start, and the longer first.
  std::vector<Slice> slices;
};

/// A device or a process.
struct TrackGroup {
  std::string title;
  std::size_t trace = 0;
  /// For a device, its index into Tracks::timelines.
  std::optional<std::size_t> timeline;
  std::vector<SliceTrack> tracks;
};

/// Traces laid out for a viewer, be it Perfetto or kerf's page.
struct Tracks {
  std::vector<SpanLabel> labels;
  std::vector<TrackGroup> groups;
  std::vector<TimelineGaps> timelines;
  /// For each trace, the time on its clock that is shown as 0. Traces that overlap share one.
  std::vector<std::int64_t> origins_ns;
};

/// With `options.range`, it keeps the records that touch the span of that range.
Tracks lay_out_tracks(std::span<const Trace> traces, const DiagnoseOptions& options);

/// Deals slices out to lanes, so that none overlaps another in its lane. With `first_lane_nests`,
/// those of the first lane may lie inside one another.
std::vector<std::vector<Slice>> split_into_lanes(std::span<const Slice> slices,
                                                 bool first_lane_nests);

}  // namespace kerf
