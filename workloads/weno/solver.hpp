#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "workloads/weno/flows.hpp"

struct CUstream_st;

namespace kerf::weno {

/// A loop over fewer values is not worth waking other threads for.
inline constexpr std::size_t kFewValues = 16384;

/// A run of equal steps.
struct Setup {
  Grid grid;
  double dx = 1;
  double dy = 1;
  double dt = 0;
  std::int64_t steps = 1;
  /// A flow, or a whole field that outlives the solver.
  std::variant<Flow, std::span<const double>> initial;

  template <class T>
  [[nodiscard]] Scheme<T> scheme() const {
    return {grid, {static_cast<T>(-0.5 * dt / dx), static_cast<T>(-0.5 * dt / dy)}};
  }
};

/// One variant, set up for one run.
template <class T>
class Solver {
 public:
  Solver() = default;
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  virtual ~Solver() = default;

  /// Goes to the initial state. Call it before each `run`.
  virtual void reset() = 0;
  /// Takes all the steps, and may leave them queued on the solver's stream.
  virtual void run() = 0;
  /// Copies values from `first` on of the solution; or for `stage` 1 or 2, of the input that this
  /// stage had in the last step.
  virtual void read_field(int stage, std::size_t first, std::span<T> values) const = 0;
};

template <class T>
using MakeSolver = std::unique_ptr<Solver<T>>(const Setup& setup, CUstream_st* stream);

template <class T>
std::unique_ptr<Solver<T>> make_cpu(const Setup&, CUstream_st*);
template <class T>
std::unique_ptr<Solver<T>> make_dynamic(const Setup&, CUstream_st*);
template <class T>
std::unique_ptr<Solver<T>> make_flat(const Setup&, CUstream_st*);
template <class T>
std::unique_ptr<Solver<T>> make_capped(const Setup&, CUstream_st*);
template <class T>
std::unique_ptr<Solver<T>> make_split(const Setup&, CUstream_st*);
template <class T>
std::unique_ptr<Solver<T>> make_tuned(const Setup&, CUstream_st*);

/// Stage `index` over three fields, each stage reading one and writing the next.
template <class T, class Fields>
Stage<T> stage_of(Fields& fields, int index) {
  return {index, fields[0].data(), fields[index].data(), fields[(index + 1) % kStages].data()};
}

/// A solver that has taken all its steps.
template <class T>
std::unique_ptr<Solver<T>> solve(MakeSolver<T>* make, const Setup& setup,
                                 CUstream_st* stream = nullptr) {
  auto solver = make(setup, stream);
  solver->reset();
  solver->run();
  return solver;
}

template <class T>
std::vector<T> field_of(const Solver<T>& solver, const Grid& grid, int stage = 0) {
  std::vector<T> values(grid.values());
  solver.read_field(stage, 0, values);
  return values;
}

}  // namespace kerf::weno
