#pragma once

#include <span>

#include "harness/analysis/device_view.hpp"

namespace kerf {

/// When the loop's kernels have each been launched once, if the way there was slow. Otherwise
/// there is no warm-up, and this is the start of the span.
std::int64_t steady_state_start(const DeviceView& view);

/// `views` must not be empty.
Phases find_phases(std::span<const DeviceView> views);

}  // namespace kerf
