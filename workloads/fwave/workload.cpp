#include <fmt/core.h>

#include <algorithm>
#include <kerf/registry.hpp>
#include <optional>

#include "workloads/fwave/frame_file.hpp"
#include "workloads/fwave/reference.hpp"

namespace kerf::fwave {
namespace {

constexpr double flops_per_cell_step = 64;
constexpr std::int64_t checked_cell_steps = 200'000'000;
// Two full passes of `tuned` and a short one.
constexpr std::int64_t fewest_checked_steps = 2 * tuned_steps_per_pass + 1;
constexpr double steepest_dam = 100;

// In the order of their enums.
std::vector<std::string> problem_names() { return {"tsunami", "dam_break", "lake", "choppy"}; }
std::vector<std::string> boundary_names() { return {"open", "wall", "periodic"}; }

template <class Enum>
Enum named(const std::vector<std::string>& names, const std::string& name) {
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

Problem problem_of(const Params& params) {
  return {named<Problem::Kind>(problem_names(), params.text("problem")), params.real("h_left"),
          params.real("h_right")};
}

Grid grid_of(const Params& params) {
  const auto boundary = named<Boundary>(boundary_names(), params.text("boundary"));
  return {{params.integer("nx"), boundary, boundary}, {params.integer("ny"), boundary, boundary}};
}

void resolve(Params& params) {
  const auto problem = problem_of(params);
  if (!params.has("boundary")) {
    params.set("boundary", problem.kind == Problem::Kind::dam_break ? "open" : "wall");
  }
  if (problem.kind == Problem::Kind::choppy && params.text("boundary") == "open") {
    throw ParamError("boundary",
                     "inflow over choppy's rough bed grows without limit: use wall or periodic");
  }
  if (params.integer("frames") > params.integer("steps")) {
    throw ParamError("frames", fmt::format("{} frames need as many steps, and there are {}",
                                           params.integer("frames"), params.integer("steps")));
  }
  const auto [shallow, deep] = std::minmax(problem.h_left, problem.h_right);
  if (deep > steepest_dam * shallow) {
    throw ParamError(problem.h_left < problem.h_right ? "h_left" : "h_right",
                     fmt::format("the scheme can run dry at {} m beside {} m: use at least {}",
                                 shallow, deep, deep / steepest_dam));
  }
}

template <class T>
void check(Case& c, const Grid& grid, const Problem& problem, std::int64_t steps,
           const std::vector<T>& water) {
  const auto name = problem_names()[static_cast<std::size_t>(problem.kind)];
  const auto run = fmt::format("{} at step {}", name, steps);
  const auto& expected = c.reference(
      [&] { return water_after(*make_cpu<double>(grid, nullptr), problem, steps); }, run);
  auto result = judge<T>(problem, steps, water, expected);
  result.method = "largest error in metres of h and of momentum over wave speed, for " + run;
  c.check(result);
}

template <class T>
void report(Case& c, const Grid& grid, const Problem& problem, const Schedule& schedule,
            Solver<T>& solver) {
  auto water = solver.water();
  c.answer(water);
  if (problem.kind == Problem::Kind::dam_break) {
    c.output("middle_depth", middle_depth<T>(grid, schedule, water));
  }

  const auto affordable = std::max(fewest_checked_steps, checked_cell_steps / grid.cells());
  if (affordable < schedule.steps) water = water_after(solver, problem, affordable);
  check(c, grid, problem, std::min(affordable, schedule.steps), water);

  // Still water hides a wrong step, and most of the other problems' cells are still.
  const Problem choppy{Problem::Kind::choppy};
  water = water_after(solver, choppy, fewest_checked_steps);
  check(c, grid, choppy, fewest_checked_steps, water);
}

Work work_of(const Grid& grid, const Schedule& schedule, std::size_t value_bytes,
             int steps_per_pass) {
  std::int64_t passes = 0;
  for (std::int64_t interval = 0; interval < schedule.intervals(); ++interval) {
    passes += divide_up(schedule.steps_in(interval), steps_per_pass);
  }
  const auto cells = static_cast<double>(grid.cells());
  const double units = cells * static_cast<double>(schedule.steps);
  return {.flops = flops_per_cell_step * units,
          .bytes = cells * static_cast<double>(7 * value_bytes * passes),
          .units = units,
          .unit = "cell step"};
}

template <class T>
void run(Case& c, MakeSolver<T> make, int steps_per_pass = 1) {
  const auto grid = grid_of(c.params());
  const auto problem = problem_of(c.params());
  const Schedule schedule{c.integer("steps"), problem.dt_over_dx(), c.integer("frames")};
  c.work(work_of(grid, schedule, sizeof(T), steps_per_pass));

  const auto solver = make(grid, c.stream());
  std::optional<FrameFile> file;
  if (schedule.frames > 0) {
    file.emplace();
    solver->prepare_frames();
  }
  const FrameSink<T> write_frame = [&](auto frame) { file->write(std::as_bytes(frame)); };
  c.measure([&] { solver->advance(schedule, write_frame); }, [&] { solver->reset(problem); });
  if (c.checking()) report(c, grid, problem, schedule, *solver);
}

/// How many values a variant keeps for each cell.
struct Storage {
  double device = 0;
  double host = 0;
  double device_for_frames = 0;
  double host_for_frames = 0;
  double ghost_ring = 0;

  Footprint operator()(const Params& params, std::size_t value_bytes) const {
    const double cells = (static_cast<double>(params.integer("nx")) + 2 * ghost_ring) *
                         (static_cast<double>(params.integer("ny")) + 2 * ghost_ring);
    const double bytes = cells * static_cast<double>(value_bytes);
    const double frames = params.integer("frames") > 0 ? 1 : 0;
    // A check holds this variant's water, the FP64 solver, and its two results.
    const double check_bytes = 3 * bytes + (7 + 6) * cells * sizeof(double);
    return {(device + frames * device_for_frames) * bytes,
            (host + frames * host_for_frames) * bytes + check_bytes};
  }
};

}  // namespace

void register_workload(Registry& registry) {
  auto& workload =
      registry.add("fwave", "2D shallow water over a sea bed, by the f-wave method")
          .text("problem", {"tsunami"},
                {.summary = "the initial state", .choices = problem_names()})
          .integer("nx", {2700}, {"cells along x", 1, 1e9})
          .integer("ny", {1500}, {"cells along y", 1, 1e9})
          .integer("steps", {100}, {"time steps", 1, 1e9})
          .integer("frames", {0}, {"states written to a file, evenly over the run", 0, 1e6})
          .real("h_left", {10}, {"depth left of the dam, in metres", 1e-3, 1e5})
          .real("h_right", {8}, {"depth right of the dam, in metres", 1e-3, 1e5})
          .text("boundary", {},
                {.summary = "on all four sides; by default open for dam_break, else wall",
                 .choices = boundary_names()})
          .resolve(resolve);

  workload.variant({.name = "cpu",
                    .summary = "OpenMP, with both sweeps fused over tiles",
                    .on_cpu = true,
                    .footprint = Storage{.host = 7}},
                   []<class T>(Case& c) { run<T>(c, make_cpu<T>); });
  workload.variant({.name = "atomic",
                    .summary = "ghost kernels, copies of the state, atomics, and blocking output",
                    .footprint = Storage{.device = 6, .host_for_frames = 3, .ghost_ring = 1}},
                   []<class T>(Case& c) { KERF_ON_GPU(c, run<T>(c, make_atomic<T>)); });
  workload.variant(
      {.name = "tuned",
       .summary = "several steps in each pass, and frames written while the GPU works",
       .footprint = Storage{.device = 7, .device_for_frames = 3, .host_for_frames = 3}},
      []<class T>(Case& c) { KERF_ON_GPU(c, run<T>(c, make_tuned<T>, tuned_steps_per_pass)); });
}

}  // namespace kerf::fwave
