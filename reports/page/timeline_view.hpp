#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kerf {

/// How a span is coloured. The script's table of shades has the same order.
enum class Shade : std::uint8_t {
  kernel,
  copy,
  range,
  call,
  // Why a device ran nothing.
  host_code,
  host_wait,
  synchronization,
  allocation,
  launch,
  other,
  unobserved,
};

struct SpanLabel {
  std::string text;
  Shade shade = Shade::kernel;
};

struct ViewSpan {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  /// Index into TimelineView::labels.
  std::uint32_t label = 0;
};

/// Its spans are in order, and do not overlap.
struct ViewRow {
  std::string title;
  std::vector<ViewSpan> spans;
};

/// A device or a process.
struct ViewGroup {
  std::string title;
  std::vector<ViewRow> rows;
};

/// Where one of the diagnosis's timelines lies in the view.
struct ViewPlace {
  std::size_t group = 0;
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
};

/// What the page draws of a trace. Times count from its first record.
struct TimelineView {
  std::vector<SpanLabel> labels;
  std::vector<ViewGroup> groups;
  std::vector<ViewPlace> timelines;
  std::vector<std::string> notes;
};

}  // namespace kerf
