#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/weno/solver.hpp"

namespace kerf::weno {

/// A flow on a square.
struct Problem {
  std::string_view name;
  Flow flow;
  Boundary boundary;
  double side;
  /// The customary end time, and its steps for each point along the grid's longer side.
  double duration;
  double steps_per_point;
  /// A bound on alpha over the whole run.
  double fastest_wave;
  /// At a `position` along each axis. Null where none is known.
  double (*exact_density)(double x, double y, double t);

  [[nodiscard]] Setup setup(int nx, int ny, std::int64_t steps, double t_end) const;
  /// Beyond this, rounding errors grow from step to step.
  [[nodiscard]] double longest_step(int nx, int ny) const;
};

std::vector<std::string> problem_names();
/// Throws ParamError for an unknown name.
const Problem& find_problem(std::string_view name);

/// What the densities of the points from `first` add to the mean absolute error of `setup`'s
/// result.
template <class T>
double l1_error(const Problem& problem, const Setup& setup, std::span<const T> density,
                std::size_t first = 0);

}  // namespace kerf::weno
