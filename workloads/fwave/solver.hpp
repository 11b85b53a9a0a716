#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "workloads/fwave/grid.hpp"
#include "workloads/fwave/problem.hpp"

struct CUstream_st;

namespace kerf::fwave {

/// The steps of a run, in even intervals that each begin with a frame if there are frames.
struct Schedule {
  std::int64_t steps = 1;
  double dt_over_dx = 0;
  std::int64_t frames = 0;

  [[nodiscard]] std::int64_t intervals() const { return std::max<std::int64_t>(frames, 1); }
  [[nodiscard]] std::int64_t steps_in(std::int64_t interval) const {
    return (interval + 1) * steps / intervals() - interval * steps / intervals();
  }
};

/// Indices into a field.
using CellList = std::vector<std::int64_t>;

/// Takes h, hu and hv, one after another.
template <class T>
using FrameSink = std::function<void(std::span<const T>)>;

/// What each variant implements. Call `reset` or `load` first.
template <class T>
class Solver {
 public:
  virtual ~Solver() = default;
  virtual void reset(const Problem& problem) = 0;
  virtual void load(std::span<const T> water, std::span<const T> bed) = 0;
  /// Allocates what frames need. Call it before a schedule that has any.
  virtual void prepare_frames() {}
  /// On the GPU, the last steps may still be queued when this returns.
  virtual void advance(const Schedule& schedule, const FrameSink<T>& write_frame) = 0;
  /// The h of these cells, then their hu, then their hv.
  [[nodiscard]] virtual std::vector<T> water_at(const CellList& cells) const = 0;
};

template <class T>
using MakeSolver = std::unique_ptr<Solver<T>> (*)(const Grid&, CUstream_st*);

template <class T>
std::unique_ptr<Solver<T>> make_cpu(const Grid& grid, CUstream_st* unused);
template <class T>
std::unique_ptr<Solver<T>> make_atomic(const Grid& grid, CUstream_st* stream);
template <class T>
std::unique_ptr<Solver<T>> make_tuned(const Grid& grid, CUstream_st* stream);

/// The steps that `tuned` takes in one pass over memory.
inline constexpr int tuned_steps_per_pass = 3;

}  // namespace kerf::fwave
