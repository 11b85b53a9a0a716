#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "harness/analysis/gaps.hpp"
#include "reports/page/timeline_view.hpp"

namespace kerf {

/// Words and shades for records. Each function gives an index into the list that `take` gives.
class Labels {
 public:
  explicit Labels(std::span<const Trace> traces);

  std::uint32_t of_op(std::size_t trace, const GpuOp& op);
  std::uint32_t of_name(std::size_t trace, NameId name, Shade shade);
  std::uint32_t of_gap(std::size_t timeline_index, const TimelineGaps& timeline, const Gap& gap);

  std::vector<SpanLabel> take() && { return std::move(labels_); }

 private:
  /// The shade, the trace or timeline, and what tells labels apart within those.
  using Key = std::tuple<Shade, std::size_t, std::uint64_t>;

  template <class Describe>
  std::uint32_t find_or_add(const Key& key, Describe describe);

  std::span<const Trace> traces_;
  std::map<Key, std::uint32_t> indices_;
  std::vector<SpanLabel> labels_;
};

}  // namespace kerf
