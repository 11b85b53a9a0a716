#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <kerf/registry.hpp>
#include <numeric>
#include <optional>

#include "workloads/fwave/frame_file.hpp"
#include "workloads/fwave/reference.hpp"

namespace kerf::fwave {
namespace {

constexpr double flops_per_cell_step = 64;
// As many values as kerf reads of an answer.
constexpr std::int64_t answer_cells = (1 << 22) / 3 + 1;
// Two full passes of `tuned` and a short one.
constexpr std::int64_t choppy_steps = 2 * tuned_steps_per_pass + 1;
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

/// The water of the whole grid. In a large one, each stretch of cells stands on one that was
/// fetched.
template <class T>
class Answer {
 public:
  Answer(const Grid& grid, const Solver<T>& solver)
      : cells_(grid.cells()), fetched_(std::min(cells_, answer_cells)) {
    CellList cells(fetched_);
    for (std::int64_t k = 0; k < fetched_; ++k) cells[k] = k * cells_ / fetched_;
    water_ = solver.water_at(cells);
  }
  [[nodiscard]] std::size_t size() const { return 3 * cells_; }
  T operator[](std::size_t i) const { return water_[i * fetched_ / cells_]; }
  [[nodiscard]] bool finite() const {
    return std::ranges::all_of(water_, [](T value) { return std::isfinite(value); });
  }

 private:
  std::int64_t cells_;
  std::int64_t fetched_;
  std::vector<T> water_;
};

/// The part of the first row that waves from the dam can have reached.
CellList cells_around_dam(const Grid& grid, std::int64_t steps) {
  CellList cells(std::min(grid.x.size, 2 * steps + 2));
  std::iota(cells.begin(), cells.end(), grid.x.size / 2 - std::ssize(cells) / 2);
  return cells;
}

/// `solver` has just taken `steps` of `problem`.
template <class T>
void check(Case& c, const Grid& grid, const Problem& problem, std::int64_t steps,
           const Solver<T>& solver) {
  const auto run =
      fmt::format("{} at step {}", problem_names()[static_cast<std::size_t>(problem.kind)], steps);
  const auto& expected = c.reference([&] { return reference_water(grid, problem, steps); }, run);
  const auto cells = checked_cells(grid);
  auto result = judge<T>(problem, steps, solver.water_at(cells), expected);
  result.method = fmt::format(
      "largest error in metres of h and of momentum over wave speed, in {} of {} cells of {}",
      cells.size(), grid.cells(), run);
  c.check(result);
}

template <class T>
void report(Case& c, const Grid& grid, const Problem& problem, const Schedule& schedule,
            Solver<T>& solver) {
  const Answer<T> answer(grid, solver);
  c.answer(answer);
  if (!answer.finite()) c.check({NAN, 0, "the whole run must stay finite"});
  if (problem.kind == Problem::Kind::dam_break) {
    const auto row = solver.water_at(cells_around_dam(grid, schedule.steps));
    c.output("middle_depth", middle_depth<T>(schedule, row));
  }

  const auto steps = std::min(schedule.steps, affordable_steps(grid));
  if (steps < schedule.steps) run_without_frames(solver, problem, steps);
  check(c, grid, problem, steps, solver);

  // Still water hides a wrong step, and most of the other problems' cells are still.
  const Problem choppy{Problem::Kind::choppy};
  run_without_frames(solver, choppy, choppy_steps);
  check(c, grid, choppy, choppy_steps, solver);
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
    // A check holds up to 4 numbers for each sampled cell on the device, and 25 on the host.
    const double sample_bytes = std::min<double>(cells, answer_cells) * sizeof(double);
    return {(device + frames * device_for_frames) * bytes + 4 * sample_bytes,
            (host + frames * host_for_frames) * bytes + 25 * sample_bytes};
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
