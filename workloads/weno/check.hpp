#pragma once

#include <kerf/case.hpp>

#include "workloads/weno/problems.hpp"

namespace kerf::weno {

/// Steps from the rough flow that are stable, and in which both axes count.
Setup rough_setup(const Grid& grid, std::int64_t steps);

/// Reports the answer and outputs of `finished`, and compares its variant with `cpu` in double.
template <class T>
void check_variant(Case& c, const Problem& problem, const Setup& setup, MakeSolver<T>* make,
                   std::unique_ptr<Solver<T>> finished);

/// A bound on the host memory that the check takes, beside the variant's own.
double check_bytes(const Grid& grid);

}  // namespace kerf::weno
