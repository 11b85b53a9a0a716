#pragma once

#include <kerf/registry.hpp>

namespace kerf::dda {

void register_workload(Registry& registry);

}  // namespace kerf::dda
