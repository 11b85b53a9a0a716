#include "workloads/fwave/reference.hpp"

#include <cmath>
#include <limits>

namespace kerf::fwave {

template <class T>
Check judge(const Problem& problem, std::int64_t steps, std::span<const T> water,
            std::span<const double> reference) {
  const auto cells = reference.size() / 3;
  const double depth = max_error(water.first(cells), reference.first(cells));
  // A momentum error of c times d is what a wave of height d carries.
  const double momentum =
      max_error(water.subspan(cells), reference.subspan(cells)) / problem.wave_speed();
  // Rounding can add up in step with time: a shock that is a little fast gets ever further ahead.
  const double roundings = 8 + static_cast<double>(steps);
  // A lake rounds its initial depths, and nothing after.
  const bool exact = problem.kind == Problem::Kind::lake;
  return {std::isnan(depth) || depth > momentum ? depth : momentum,
          (exact ? 1 : roundings) * std::numeric_limits<T>::epsilon() * problem.depth()};
}
template Check judge(const Problem&, std::int64_t, std::span<const float>, std::span<const double>);
template Check judge(const Problem&, std::int64_t, std::span<const double>,
                     std::span<const double>);

template <class T>
double middle_depth(const Grid& grid, const Schedule& schedule, std::span<const T> water) {
  // The water that stood at the dam has moved by u t, and always lies between the waves.
  const double time_over_dx = schedule.dt_over_dx * static_cast<double>(schedule.steps);
  const auto dam = grid.x.size / 2;
  std::int64_t i = 0;
  for (; i + 1 < grid.x.size; ++i) {
    const double u = is_dry(water[i]) ? 0 : water[grid.cells() + i] / water[i];
    if (static_cast<double>(i - dam) + 0.5 >= u * time_over_dx) break;
  }
  return water[i];
}
template double middle_depth(const Grid&, const Schedule&, std::span<const float>);
template double middle_depth(const Grid&, const Schedule&, std::span<const double>);

}  // namespace kerf::fwave
