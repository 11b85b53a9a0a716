#pragma once

#include "harness/analysis/device_view.hpp"

namespace kerf {

/// No tracer records kernels launched from the device, and their parent's record ends without
/// them. They ran until the next operation of its stream began, or until the host's wait ended.
std::vector<ChildWork> find_child_work(const DeviceView& view,
                                       const std::vector<std::string>& parent_kernels);

}  // namespace kerf
