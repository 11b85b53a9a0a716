#pragma once

#include <optional>
#include <span>

#include "harness/analysis/device_view.hpp"

namespace kerf {

/// The rank of the view's processes, if they have just one.
std::optional<int> rank_of(const DeviceView& view);

/// Fills in `ranks`, and adds `rank_imbalance` and `shared_gpu`. The views are those of the
/// diagnosis's timelines, whose own findings must be there already.
void compare_ranks(std::span<const DeviceView> views, Diagnosis& diagnosis);

}  // namespace kerf
