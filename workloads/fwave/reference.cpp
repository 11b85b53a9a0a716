#include "workloads/fwave/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace kerf::fwave {
namespace {

constexpr std::int64_t largest_whole_grid = 1 << 20;
constexpr std::int64_t whole_grid_cell_steps = 100'000'000;
constexpr std::int64_t window_side = 200;
constexpr std::int64_t window_steps = 64;

/// Positions along an axis.
struct Stretch {
  std::int64_t first, size;
};

struct Window {
  Stretch x, y;
};

std::vector<Stretch> stretches(const Axis& axis, const Axis& other) {
  const auto size = std::max(window_side, window_side * window_side / other.size);
  if (axis.size <= 3 * size) return {{0, axis.size}};
  return {{0, size}, {(axis.size - size) / 2, size}, {axis.size - size, size}};
}

std::vector<Window> windows(const Grid& grid) {
  if (grid.cells() <= largest_whole_grid) return {{{0, grid.x.size}, {0, grid.y.size}}};
  std::vector<Window> result;
  for (const auto y : stretches(grid.y, grid.x)) {
    for (const auto x : stretches(grid.x, grid.y)) result.push_back({x, y});
  }
  return result;
}

/// What can reach `part` in `steps`. On a periodic axis it may run past either end.
Stretch with_halo(Stretch part, const Axis& axis, std::int64_t steps) {
  if (part.size == axis.size) return part;
  if (axis.periodic()) return {part.first - steps, part.size + 2 * steps};
  const auto first = std::max<std::int64_t>(part.first - steps, 0);
  return {first, std::min(part.first + part.size + steps, axis.size) - first};
}

void append_cells(CellList& cells, const Window& window, std::int64_t row_length) {
  for (std::int64_t j = 0; j < window.y.size; ++j) {
    for (std::int64_t i = 0; i < window.x.size; ++i) {
      cells.push_back((window.y.first + j) * row_length + window.x.first + i);
    }
  }
}

/// Solves a patch around `window` alone. What its false boundaries do never gets that far in.
std::vector<double> solve_window(const Grid& grid, const Problem& problem, const Window& window,
                                 std::int64_t steps) {
  const auto x = with_halo(window.x, grid.x, steps);
  const auto y = with_halo(window.y, grid.y, steps);
  const Grid patch{{x.size, grid.x.low, grid.x.high}, {y.size, grid.y.low, grid.y.high}};
  std::vector<double> water(3 * patch.cells());
  std::vector<double> bed(patch.cells());
  const auto fields = Fields<double>::of(water.data(), bed.data(), patch.cells());
  for (std::int64_t j = 0; j < y.size; ++j) {
    for (std::int64_t i = 0; i < x.size; ++i) {
      fields.set(j * x.size + i,
                 problem.cell<double>(grid, (x.first + i + grid.x.size) % grid.x.size,
                                      (y.first + j + grid.y.size) % grid.y.size));
    }
  }
  const auto solver = make_cpu<double>(patch, nullptr);
  solver->load(water, bed);
  solver->advance({steps, problem.dt_over_dx()}, {});
  CellList cells;
  append_cells(
      cells, {{window.x.first - x.first, window.x.size}, {window.y.first - y.first, window.y.size}},
      x.size);
  return solver->water_at(cells);
}

}  // namespace

CellList checked_cells(const Grid& grid) {
  CellList cells;
  for (const auto& window : windows(grid)) append_cells(cells, window, grid.x.size);
  return cells;
}

std::int64_t affordable_steps(const Grid& grid) {
  return grid.cells() <= largest_whole_grid ? whole_grid_cell_steps / grid.cells() : window_steps;
}

std::vector<double> reference_water(const Grid& grid, const Problem& problem, std::int64_t steps) {
  std::vector<std::vector<double>> parts;
  for (const auto& window : windows(grid))
    parts.push_back(solve_window(grid, problem, window, steps));
  std::vector<double> water;
  for (int field = 0; field < 3; ++field) {
    for (const auto& part : parts) {
      const auto cells = std::ssize(part) / 3;
      water.insert(water.end(), part.begin() + field * cells, part.begin() + (field + 1) * cells);
    }
  }
  return water;
}

template <class T>
Check judge(const Problem& problem, std::int64_t steps, std::span<const T> water,
            std::span<const double> reference) {
  // A lake rounds its initial depths, and nothing after.
  if (problem.kind == Problem::Kind::lake) {
    return {max_error(water, std::vector<T>(reference.begin(), reference.end())), 0};
  }
  const auto cells = reference.size() / 3;
  const double depth = max_error(water.first(cells), reference.first(cells));
  // A momentum error of c times d is what a wave of height d carries.
  const double momentum =
      max_error(water.subspan(cells), reference.subspan(cells)) / problem.wave_speed();
  // Rounding can add up in step with time: a shock that is a little fast gets ever further ahead.
  const double roundings = 8 + static_cast<double>(steps);
  return {std::isnan(depth) || depth > momentum ? depth : momentum,
          roundings * std::numeric_limits<T>::epsilon() * problem.depth()};
}
template Check judge(const Problem&, std::int64_t, std::span<const float>, std::span<const double>);
template Check judge(const Problem&, std::int64_t, std::span<const double>,
                     std::span<const double>);

template <class T>
double middle_depth(const Schedule& schedule, std::span<const T> row) {
  // The water that stood at the dam has moved by u t, and always lies between the waves.
  const double time_over_dx = schedule.dt_over_dx * static_cast<double>(schedule.steps);
  const auto cells = std::ssize(row) / 3;
  const auto dam = cells / 2;
  std::int64_t i = 0;
  for (; i + 1 < cells; ++i) {
    const double u = is_dry(row[i]) ? 0 : row[cells + i] / row[i];
    if (static_cast<double>(i - dam) + 0.5 >= u * time_over_dx) break;
  }
  return row[i];
}
template double middle_depth(const Schedule&, std::span<const float>);
template double middle_depth(const Schedule&, std::span<const double>);

}  // namespace kerf::fwave
