#pragma once

#include <kerf/case.hpp>

#include "workloads/weno/problems.hpp"

namespace kerf::weno {

/// The run that resolved parameters describe.
Setup setup_of(const Params& params);

/// Two steps on `grid` that are stable from a `rough_field`, and in which both axes count.
Setup rough_setup(const Grid& grid);

/// Times a variant, and in the pass that checks, compares it with `cpu` in double.
template <class T>
void run_case(Case& c, MakeSolver<T>* make);

}  // namespace kerf::weno
