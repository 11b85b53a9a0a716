#include "workloads/weno/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace kerf::weno {
namespace {

// These keep the reference to a fraction of a second.
constexpr std::size_t kMostRepeatedPoints = 1 << 20;
constexpr std::int64_t kMostRepeatedPointSteps = 50'000'000;
constexpr std::int64_t kMostRepeatedSteps = 256;
constexpr std::int64_t kMostRoughSteps = 10;

constexpr std::size_t kPieceValues = 1 << 20;

/// Rounding errors add up like a random walk.
template <class T>
double tolerance_after(std::int64_t steps) {
  return (std::is_same_v<T, float> ? 4e-6 : 4e-14) * std::sqrt(static_cast<double>(steps));
}

/// Reads a solution in pieces, because touching memory for all of a large one takes longer than
/// computing it.
template <class T>
class SolutionReader {
 public:
  SolutionReader(const Solver<T>& solver, const Grid& grid)
      : solver_(solver), size_(grid.values()) {}

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Quick in rising order.
  T operator[](std::size_t index) const {
    if (index < first_ || index >= first_ + piece_.size()) load(index, size_);
    return piece_[index - first_];
  }

  /// Calls `visit(first, values)` for the pieces of [0, end).
  template <class Visit>
  void for_each_piece(std::size_t end, Visit visit) const {
    for (std::size_t first = 0; first < end; first += kPieceValues) {
      load(first, end);
      visit(first, std::span<const T>(piece_));
    }
  }

  /// Against `expected(index)`; infinite if any value is not a number.
  template <class Expected>
  [[nodiscard]] double largest_error(Expected expected) const {
    double largest = 0;
    for_each_piece(size_, [&](std::size_t first, std::span<const T> values) {
#pragma omp parallel for reduction(max : largest) if (values.size() > kFewValues)
      for (std::size_t k = 0; k < values.size(); ++k) {
        const double error = std::abs(values[k] - expected(first + k));
        largest =
            std::isnan(error) ? std::numeric_limits<double>::infinity() : std::max(largest, error);
      }
    });
    return largest;
  }

 private:
  void load(std::size_t first, std::size_t end) const {
    first_ = first;
    piece_.resize(std::min(kPieceValues, end - first));
    solver_.read_field(0, first, piece_);
  }

  const Solver<T>& solver_;
  std::size_t size_;
  mutable std::size_t first_ = 0;
  mutable std::vector<T> piece_;
};

template <class T>
void report_outputs(Case& c, const Problem& problem, const Setup& setup,
                    const SolutionReader<T>& solution) {
  const std::size_t points = setup.grid.points();
  double error = 0;
  double total = 0;
  T least = std::numeric_limits<T>::infinity();
  solution.for_each_piece(points, [&](std::size_t first, std::span<const T> density) {
    if (problem.exact_density != nullptr) error += l1_error(problem, setup, density, first);
    total += std::accumulate(density.begin(), density.end(), 0.0);
    least = std::min(least, std::ranges::min(density));
  });
  c.answer(solution);
  if (problem.exact_density != nullptr) c.output("l1_error", error);
  c.output("min_density", least);
  c.output("mean_density", total / static_cast<double>(points));
  // A fault in any component reaches the density within a stage.
  if (!std::isfinite(total) || least <= 0) {
    c.check({std::nan(""), 0, "the density of the whole run must stay finite and positive"});
  }
}

/// Flows amplify rounding, so two right answers part after many steps or a long time.
std::int64_t steps_to_repeat(const Problem& problem, const Setup& setup) {
  const auto affordable = static_cast<std::int64_t>(kMostRepeatedPointSteps / setup.grid.points());
  const double customary = std::round(problem.duration / setup.dt);
  const auto steady = static_cast<std::int64_t>(std::min<double>(customary, kMostRepeatedSteps));
  return std::clamp<std::int64_t>(std::min(affordable, steady), 1, setup.steps);
}

template <class T>
void check_run(Case& c, const Problem& problem, Setup setup, MakeSolver<T>* make,
               std::unique_ptr<Solver<T>>& finished) {
  std::string method = "largest absolute error";
  if (const std::int64_t steps = steps_to_repeat(problem, setup); steps < setup.steps) {
    method += fmt::format(" after the first {} of {} steps", steps, setup.steps);
    setup.steps = steps;
    finished = nullptr;
    finished = solve(make, setup, c.stream());
  }
  const auto& expected =
      c.reference([&] { return field_of(*solve(make_cpu<double>, setup), setup.grid); });
  const double error = SolutionReader(*finished, setup.grid).largest_error([&](std::size_t k) {
    return expected[k];
  });
  c.check({error, tolerance_after<T>(setup.steps), method});
}

/// An axis of the rough flow with whole periods cut from its middle. Out of the boundaries' reach
/// the solution repeats as the flow does, so the short axis holds every value of the long one.
class ShortAxis {
 public:
  ShortAxis(int extent, std::int64_t steps)
      : extent_(extent),
        reach_(static_cast<int>(steps) * kStages * kGhosts),
        cut_(std::max(0, (extent - 2 * reach_) / kRoughPeriod - 1) * kRoughPeriod) {}

  [[nodiscard]] int extent() const { return extent_ - cut_; }
  [[nodiscard]] int twin(int index) const {
    if (index >= extent_ - reach_) return index - cut_;
    return index < reach_ ? index : reach_ + (index - reach_) % kRoughPeriod;
  }

 private:
  int extent_;
  int reach_;
  int cut_;
};

/// On a fine grid a step of a smooth flow changes less than rounding does, and would pass even if
/// it were left out. From the rough flow, a fault at any point shows at any size.
template <class T>
void check_rough_steps(Case& c, const Grid& grid, std::int64_t steps, MakeSolver<T>* make) {
  const ShortAxis x(grid.nx, steps);
  const ShortAxis y(grid.ny, steps);
  const Grid small{x.extent(), y.extent(), grid.boundary};
  const auto& expected = c.reference(
      [&] { return field_of(*solve(make_cpu<double>, rough_setup(small, steps)), small); },
      "rough");
  const auto finished = solve(make, rough_setup(grid, steps), c.stream());
  const double error = SolutionReader(*finished, grid).largest_error([&](std::size_t k) {
    const auto [i, j] = grid.indices(k % grid.points());
    return expected[k / grid.points() * small.points() + small.offset(x.twin(i), y.twin(j))];
  });
  c.check({error, tolerance_after<T>(steps),
           fmt::format("largest absolute error after {} steps from a rough field", steps)});
}

}  // namespace

Setup rough_setup(const Grid& grid, std::int64_t steps) {
  return {grid, 1, 1.25, 0.125, steps, Flow::rough};
}

template <class T>
void check_variant(Case& c, const Problem& problem, const Setup& setup, MakeSolver<T>* make,
                   std::unique_ptr<Solver<T>> finished) {
  report_outputs(c, problem, setup, SolutionReader(*finished, setup.grid));
  if (setup.grid.points() <= kMostRepeatedPoints) check_run(c, problem, setup, make, finished);
  finished = nullptr;  // The next solver needs its memory.
  // Two steps at least, since the first hands the second its wave speed.
  check_rough_steps(c, setup.grid, std::clamp<std::int64_t>(setup.steps, 2, kMostRoughSteps), make);
}

double check_bytes(const Grid& grid) {
  // Both references, the solver that computes one, and a piece.
  const std::size_t values = kComponents * std::min(grid.points(), kMostRepeatedPoints);
  return static_cast<double>(((2 + kStages) * values + kPieceValues) * sizeof(double));
}

template void check_variant(Case&, const Problem&, const Setup&, MakeSolver<float>*,
                            std::unique_ptr<Solver<float>>);
template void check_variant(Case&, const Problem&, const Setup&, MakeSolver<double>*,
                            std::unique_ptr<Solver<double>>);

}  // namespace kerf::weno
