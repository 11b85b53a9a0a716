#include "workloads/weno/run_case.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kerf::weno {
namespace {

/// The reference stops at about a second of a large machine's time.
constexpr std::int64_t kMostCheckedPointSteps = 200'000'000;
constexpr std::int64_t kMostCheckedSteps = 256;

/// Flows amplify rounding, so two right answers part after many steps or a long time.
std::int64_t steps_to_check(const Problem& problem, const Setup& setup) {
  const auto affordable = static_cast<std::int64_t>(kMostCheckedPointSteps / setup.grid.points());
  const double customary = std::round(problem.duration / setup.dt);
  const auto steady = static_cast<std::int64_t>(std::min<double>(customary, kMostCheckedSteps));
  return std::clamp<std::int64_t>(std::min(affordable, steady), 1, setup.steps);
}

/// Rounding errors add up like a random walk.
template <class T>
double tolerance_after(std::int64_t steps) {
  return (std::is_same_v<T, float> ? 4e-6 : 4e-14) * std::sqrt(static_cast<double>(steps));
}

/// Counts a division or a square root as 1, and each face once.
Work work_of(const Setup& setup, std::size_t value_bytes) {
  constexpr double flops_along_axis = 1677;
  constexpr double other_flops = 52;
  // The first stage reads one field and writes one; the others read the step's start as well.
  constexpr double values_moved = kComponents * (2 + 3 + 3);
  const int axes = setup.grid.varies_along(0) + setup.grid.varies_along(1);
  const double units = static_cast<double>(setup.grid.points()) * static_cast<double>(setup.steps);
  return {.flops = units * (axes * flops_along_axis + other_flops),
          .bytes = units * values_moved * static_cast<double>(value_bytes),
          .units = units,
          .unit = "point-step"};
}

template <class T>
void report_outputs(Case& c, const Problem& problem, const Setup& setup, std::span<const T> field) {
  c.answer(field);
  if (problem.exact_density != nullptr) c.output("l1_error", l1_error(problem, setup, field));
  const std::span<const T> density = field.first(setup.grid.points());
  c.output("min_density", std::ranges::min(density));
  c.output("mean_density", std::accumulate(density.begin(), density.end(), 0.0) /
                               static_cast<double>(density.size()));
}

/// `result` is that of the whole run.
template <class T>
void check_run(Case& c, MakeSolver<T>* make, const Problem& problem, Setup setup,
               std::span<const T> initial, std::vector<T> result) {
  const std::int64_t steps = setup.steps;
  setup.steps = steps_to_check(problem, setup);
  std::string method = "largest absolute error";
  if (setup.steps < steps) {
    if (!std::ranges::all_of(result, [](T value) { return std::isfinite(value); })) {
      c.check({std::nan(""), 0, "the whole run must stay finite"});
    }
    result = solve(make, setup, initial, c.stream());
    method += fmt::format(" after the first {} of {} steps", setup.steps, steps);
  }
  const std::vector<double>& expected = c.reference(
      [&] { return solve(make_cpu<double>, setup, initial_field<double>(problem, setup).span()); });
  c.check({max_error(result, expected), tolerance_after<T>(setup.steps), method});
}

/// On a fine grid a step of a smooth flow changes less than rounding does, and would pass even if
/// it were left out. From a rough field, any fault shows at any size.
template <class T>
void check_rough_steps(Case& c, MakeSolver<T>* make, const Grid& grid) {
  const Setup setup = rough_setup(grid);
  const std::vector<double>& expected = c.reference(
      [&] { return solve(make_cpu<double>, setup, rough_field<double>(grid).span()); }, "rough");
  const std::vector<T> result = solve(make, setup, rough_field<T>(grid).span(), c.stream());
  c.check({max_error(result, expected), tolerance_after<T>(setup.steps),
           fmt::format("largest absolute error after {} steps from a rough field", setup.steps)});
}

}  // namespace

Setup setup_of(const Params& params) {
  return find_problem(params.text("problem"))
      .setup(static_cast<int>(params.integer("nx")), static_cast<int>(params.integer("ny")),
             params.integer("steps"), params.real("t_end"));
}

Setup rough_setup(const Grid& grid) { return {grid, 1, 1.25, 0.125, 2}; }

template <class T>
void run_case(Case& c, MakeSolver<T>* make) {
  const Problem& problem = find_problem(c.text("problem"));
  const Setup setup = setup_of(c.params());
  const HostField<T> initial = initial_field<T>(problem, setup);
  auto solver = make(setup, initial.span(), c.stream());
  c.work(work_of(setup, sizeof(T)));
  c.measure([&] { solver->run(); }, [&] { solver->reset(); });
  if (!c.checking()) return;

  std::vector<T> result = solver->field(0);
  solver = nullptr;  // The checks make solvers of their own, which need its memory.
  report_outputs<T>(c, problem, setup, result);
  check_run(c, make, problem, setup, initial.span(), std::move(result));
  check_rough_steps(c, make, setup.grid);
}

template void run_case(Case&, MakeSolver<float>*);
template void run_case(Case&, MakeSolver<double>*);

}  // namespace kerf::weno
