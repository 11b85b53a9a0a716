#include "workloads/weno/workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "workloads/weno/check.hpp"
#include "workloads/weno/dynamic/limits.hpp"

namespace kerf::weno {
namespace {

/// Twice this still fits in an int, as mirroring an index needs.
constexpr double kLongestSide = 1e9;
constexpr double kMostSteps = 1e9;

Setup setup_of(const Params& params) {
  return find_problem(params.text("problem"))
      .setup(static_cast<int>(params.integer("nx")), static_cast<int>(params.integer("ny")),
             params.integer("steps"), params.real("t_end"));
}

/// Rounds up, but not for the rounding error of a product that should be whole.
double whole_steps(double steps) { return std::max(1.0, std::ceil(steps * (1 - 1e-12))); }

void refuse_unstable(const Problem& problem, const Params& params) {
  const Setup setup = setup_of(params);
  const double t_end = params.real("t_end");
  const double fewest = whole_steps(t_end / problem.longest_step(setup.grid.nx, setup.grid.ny));
  if (static_cast<double>(setup.steps) >= fewest) return;
  throw ParamError("steps",
                   fmt::format("{} steps to t_end {} are unstable on a {}x{} grid: take at "
                               "least {:.0f}, or give only one of steps and t_end",
                               setup.steps, t_end, setup.grid.nx, setup.grid.ny, fewest));
}

void resolve(Params& params) {
  const Problem& problem = find_problem(params.text("problem"));
  if (!params.has("ny")) params.set("ny", params.integer("nx"));
  const auto longer_side =
      static_cast<double>(std::max(params.integer("nx"), params.integer("ny")));
  const double customary_steps = problem.steps_per_point * longer_side;

  if (!params.has("t_end")) {
    const double steps =
        params.has("steps") ? static_cast<double>(params.integer("steps")) : customary_steps;
    params.set("t_end", problem.duration * (steps / customary_steps));
  }
  if (params.real("t_end") <= 0) throw ParamError("t_end", "must be greater than 0");
  if (!params.has("steps")) {
    const double steps = whole_steps(customary_steps * (params.real("t_end") / problem.duration));
    if (steps > kMostSteps) {
      throw ParamError("t_end", fmt::format("needs more than {:.0f} steps on this grid: choose an "
                                            "earlier time, or give steps instead",
                                            kMostSteps));
    }
    params.set("steps", static_cast<std::int64_t>(steps));
  }
  refuse_unstable(problem, params);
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

/// The fields that a variant holds; a padded one has ghost layers, and is held on both sides.
struct Fields {
  int on_device = 0;
  int on_host = 0;
  bool padded = false;
  bool launches_children = false;

  Footprint operator()(const Params& params, std::size_t value_bytes) const {
    const Grid grid = setup_of(params).grid;
    const double field = static_cast<double>(grid.values()) * static_cast<double>(value_bytes);
    const double padded_field = padded ? kComponents * (grid.nx + 2.0 * kGhosts) *
                                             (grid.ny + 2.0 * kGhosts) *
                                             static_cast<double>(value_bytes)
                                       : 0;
    const double children =
        launches_children ? static_cast<double>(most_pending_children(grid)) * kBytesPerChild : 0;
    return {on_device * field + padded_field + children,
            on_host * field + padded_field + check_bytes(grid)};
  }
};

}  // namespace

template <class T>
void run_case(Case& c, MakeSolver<T>* make) {
  const Setup setup = setup_of(c.params());
  auto solver = make(setup, c.stream());
  c.work(work_of(setup, sizeof(T)));
  c.measure([&] { solver->run(); }, [&] { solver->reset(); });
  if (!c.checking()) return;
  check_variant(c, find_problem(c.text("problem")), setup, make, std::move(solver));
}

template void run_case(Case&, MakeSolver<float>*);
template void run_case(Case&, MakeSolver<double>*);

void register_workload(Registry& registry) {
  registry.add("weno", "2D Euler equations by fifth-order WENO and third-order Runge-Kutta")
      .text("problem", {"wave"}, {.summary = "the flow", .choices = problem_names()})
      .integer("nx", {32}, {"points along x", 1, kLongestSide})
      .integer("ny", {}, {"points along y; by default, nx", 1, kLongestSide})
      .integer("steps", {}, {"equal time steps; by default, enough to reach t_end", 1, kMostSteps})
      .real("t_end", {}, {"the end time; by default the problem's, or as far as steps go", 0})
      .resolve(resolve)
      .variant({.name = "cpu",
                .summary = "OpenMP, in vectorised tiles",
                .on_cpu = true,
                .footprint = Fields{.on_host = 3}},
               []<class T>(Case& c) { run_case(c, make_cpu<T>); })
      .variant({.name = "dynamic",
                .summary = "each point launches a child grid; the host updates between copies",
                .footprint =
                    Fields{.on_device = 2, .on_host = 5, .padded = true, .launches_children = true},
                .parent_kernels = {"point_parent"}},
               []<class T>(Case& c) { KERF_ON_GPU(c, run_case(c, make_dynamic<T>)); })
      .variant({.name = "flat",
                .summary = "a thread for each point; the host updates between copies",
                .footprint = Fields{.on_device = 2, .on_host = 5, .padded = true}},
               []<class T>(Case& c) { KERF_ON_GPU(c, run_case(c, make_flat<T>)); })
      .variant({.name = "capped",
                .summary = "one large kernel with too few registers, which spills",
                .footprint = Fields{.on_device = 4}},
               []<class T>(Case& c) { KERF_ON_GPU(c, run_case(c, make_capped<T>)); })
      .variant({.name = "split",
                .summary = "that kernel in three parts, which do not spill",
                .footprint = Fields{.on_device = 5}},
               []<class T>(Case& c) { KERF_ON_GPU(c, run_case(c, make_split<T>)); })
      .variant({.name = "tuned",
                .summary = "one fused kernel for each stage, with faces shared between points",
                .footprint = Fields{.on_device = 4}},
               []<class T>(Case& c) { KERF_ON_GPU(c, run_case(c, make_tuned<T>)); });
}

}  // namespace kerf::weno
