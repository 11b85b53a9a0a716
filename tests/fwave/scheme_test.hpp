#pragma once

#include <gtest/gtest.h>

#include <numeric>
#include <string>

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

struct Subject {
  std::string name;
  MakeSolver<float> fp32;
  MakeSolver<double> fp64;
  bool (*can_run)() = [] { return true; };

  friend std::ostream& operator<<(std::ostream& out, const Subject& s) { return out << s.name; }
};

/// The tests that every variant must pass.
class Fwave : public testing::TestWithParam<Subject> {
  void SetUp() override {
    if (!GetParam().can_run()) GTEST_SKIP() << "no GPU";
  }
};

}  // namespace kerf::fwave
