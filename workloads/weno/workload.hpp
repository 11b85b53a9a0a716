#pragma once

#include <kerf/registry.hpp>

#include "workloads/weno/solver.hpp"

namespace kerf::weno {

/// Times a variant, and in the pass that checks, checks it.
template <class T>
void run_case(Case& c, MakeSolver<T>* make);

void register_workload(Registry& registry);

}  // namespace kerf::weno
