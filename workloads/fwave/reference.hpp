#pragma once

#include <cstdint>
#include <kerf/check.hpp>
#include <span>
#include <vector>

#include "workloads/fwave/solver.hpp"

namespace kerf::fwave {

template <class T>
void run_without_frames(Solver<T>& solver, const Problem& problem, std::int64_t steps) {
  solver.reset(problem);
  solver.advance({steps, problem.dt_over_dx()}, {});
}

/// The cells that a check compares: all of a small grid, or nine windows on a large one, at its
/// corners, the middles of its sides and its centre.
CellList checked_cells(const Grid& grid);

/// The most steps for which `reference_water` is quick.
std::int64_t affordable_steps(const Grid& grid);

/// The water of `checked_cells` after `steps`, by `cpu` in FP64.
std::vector<double> reference_water(const Grid& grid, const Problem& problem, std::int64_t steps);

/// Holds `water` to `reference`, the same run in FP64, within what rounding in T can add up to.
template <class T>
Check judge(const Problem& problem, std::int64_t steps, std::span<const T> water,
            std::span<const double> reference);

/// The depth between the two waves of a dam break, given the water of one row centred on the dam.
template <class T>
double middle_depth(const Schedule& schedule, std::span<const T> row);

}  // namespace kerf::fwave
