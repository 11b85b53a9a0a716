#pragma once

#include <kerf/registry.hpp>

namespace kerf::weno {

void register_workload(Registry& registry);

}  // namespace kerf::weno
