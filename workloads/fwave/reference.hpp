#pragma once

#include <cstdint>
#include <kerf/check.hpp>
#include <span>
#include <vector>

#include "workloads/fwave/solver.hpp"

namespace kerf::fwave {

/// The water of `problem` after `steps`, with no frames.
template <class T>
std::vector<T> water_after(Solver<T>& solver, const Problem& problem, std::int64_t steps) {
  solver.reset(problem);
  solver.advance({steps, problem.dt_over_dx()}, {});
  return solver.water();
}

/// Holds `water` to `reference`, the same run in FP64, within what rounding in T can add up to.
template <class T>
Check judge(const Problem& problem, std::int64_t steps, std::span<const T> water,
            std::span<const double> reference);

/// The depth between the two waves of a dam break at the centre of the grid, along the first row.
template <class T>
double middle_depth(const Grid& grid, const Schedule& schedule, std::span<const T> water);

}  // namespace kerf::fwave
