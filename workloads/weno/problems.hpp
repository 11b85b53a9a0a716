#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/weno/host_field.hpp"
#include "workloads/weno/solver.hpp"

namespace kerf::weno {

/// A flow on a square.
struct Problem {
  std::string_view name;
  Boundary boundary;
  /// The square covers [corner, corner + side] along both axes.
  double corner;
  double side;
  /// The customary end time, and its steps for each point along the grid's longer side.
  double duration;
  double steps_per_point;
  /// A bound on alpha over the whole run.
  double fastest_wave;
  /// Whether the flow is the same for all y.
  bool planar;
  State<double> (*initial_state)(double x, double y);
  /// Null where none is known.
  double (*exact_density)(double x, double y, double t);

  [[nodiscard]] Setup setup(int nx, int ny, std::int64_t steps, double t_end) const;
  /// Beyond this, rounding errors grow from step to step.
  [[nodiscard]] double longest_step(int nx, int ny) const;
};

std::vector<std::string> problem_names();
/// Throws ParamError for an unknown name.
const Problem& find_problem(std::string_view name);

template <class T>
HostField<T> initial_field(const Problem& problem, const Setup& setup);

/// The mean absolute error of density in `field`, the result of `setup`.
template <class T>
double l1_error(const Problem& problem, const Setup& setup, std::span<const T> field);

/// Every point differs from its neighbours, so a step changes each of them whatever the grid's
/// size, and all of the reconstruction's weights matter. No wave in it is faster than 2.
template <class T>
HostField<T> rough_field(const Grid& grid);

}  // namespace kerf::weno
