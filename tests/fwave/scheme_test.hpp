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

using Subject = test::Subject<MakeSolver>;
class Fwave : public test::EveryVariant<Subject> {};

}  // namespace kerf::fwave
