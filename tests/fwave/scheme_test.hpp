#pragma once

#include <gtest/gtest.h>

#include <numeric>

#include "tests/support/subject.hpp"
#include "workloads/fwave/reference.hpp"

namespace kerf::fwave {

template <class T>
std::vector<T> all_water(const Solver<T>& solver, const Grid& grid) {
  CellList cells(grid.cells());
  std::iota(cells.begin(), cells.end(), 0);
  return solver.water_at(cells);
}

template <class T>
std::vector<T> solve(MakeSolver<T> make, const Grid& grid, const Problem& problem,
                     std::int64_t steps) {
  const auto solver = make(grid, nullptr);
  run_without_frames(*solver, problem, steps);
  return all_water(*solver, grid);
}

/// The largest errors in depth and in momentum.
inline Water<double> tsunami_error(std::span<const float> fp32, std::span<const double> fp64) {
  const auto cells = fp64.size() / 3;
  return {max_error(fp32.first(cells), fp64.first(cells)),
          max_error(fp32.subspan(cells), fp64.subspan(cells))};
}

// Those of the FP32 tsunami on 200 x 200 cells after 200 steps, by how a cell takes its two
// updates.
inline constexpr Water<double> added_together{2.6e-5, 6.5e-4};
inline constexpr Water<double> added_one_at_a_time{1.9e-4, 3.7e-3};

using Subject = test::Subject<MakeSolver>;
class Fwave : public test::EveryVariant<Subject> {};

}  // namespace kerf::fwave
