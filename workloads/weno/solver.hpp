#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "workloads/weno/grid.hpp"

struct CUstream_st;

namespace kerf::weno {

/// A run of equal steps.
struct Setup {
  Grid grid;
  double dx = 1;
  double dy = 1;
  double dt = 0;
  std::int64_t steps = 1;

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
  /// The solution; or for `stage` 1 or 2, the input that this stage had in the last step.
  [[nodiscard]] virtual std::vector<T> field(int stage) const = 0;
};

/// Makes a variant. `initial` must outlive it.
template <class T>
using MakeSolver = std::unique_ptr<Solver<T>>(const Setup& setup, std::span<const T> initial,
                                              CUstream_st* stream);

template <class T>
std::unique_ptr<Solver<T>> make_cpu(const Setup&, std::span<const T>, CUstream_st*);
template <class T>
std::unique_ptr<Solver<T>> make_dynamic(const Setup&, std::span<const T>, CUstream_st*);
template <class T>
std::unique_ptr<Solver<T>> make_flat(const Setup&, std::span<const T>, CUstream_st*);
template <class T>
std::unique_ptr<Solver<T>> make_capped(const Setup&, std::span<const T>, CUstream_st*);
template <class T>
std::unique_ptr<Solver<T>> make_split(const Setup&, std::span<const T>, CUstream_st*);
template <class T>
std::unique_ptr<Solver<T>> make_tuned(const Setup&, std::span<const T>, CUstream_st*);

/// Stage `index` over three fields, each stage reading one and writing the next.
template <class T, class Fields>
Stage<T> stage_of(Fields& fields, int index) {
  return {index, fields[0].data(), fields[index].data(), fields[(index + 1) % kStages].data()};
}

/// The solution at the end of a run.
template <class T>
std::vector<T> solve(MakeSolver<T>* make, const Setup& setup, std::span<const T> initial,
                     CUstream_st* stream = nullptr) {
  const auto solver = make(setup, initial, stream);
  solver->reset();
  solver->run();
  return solver->field(0);
}

}  // namespace kerf::weno
