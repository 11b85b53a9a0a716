#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "workloads/rk4/lorenz.hpp"

struct CUstream_st;

namespace kerf::rk4 {

/// Trajectories from one start, with rho spread evenly over a range.
struct Sweep {
  std::size_t count = 1;
  double rho_min = 0;
  double rho_max = 21;
  double dt = 0.01;
  Vector<double> start{10, 10, 10};

  /// A lone trajectory takes `rho_max`, as the last one always does.
  [[nodiscard]] KERF_HOST_DEVICE double rho(std::size_t i) const {
    if (i + 1 == count) return rho_max;
    return rho_min + (rho_max - rho_min) * static_cast<double>(i) / static_cast<double>(count - 1);
  }
};

/// A view of one vector for each trajectory: every x, then every y, then every z.
template <class T>
struct Vectors {
  T* values;
  std::size_t count;

  [[nodiscard]] KERF_HOST_DEVICE Vector<T> get(std::size_t i) const {
    return {values[i], values[count + i], values[2 * count + i]};
  }
  KERF_HOST_DEVICE void set(std::size_t i, Vector<T> u) const {
    values[i] = u.x;
    values[count + i] = u.y;
    values[2 * count + i] = u.z;
  }
};

/// Puts trajectory `i` at its start.
template <class T>
KERF_HOST_DEVICE void restart(const Sweep& sweep, std::size_t i, Vectors<T> states, T* rho) {
  states.set(i, {T(sweep.start.x), T(sweep.start.y), T(sweep.start.z)});
  rho[i] = T(sweep.rho(i));
}

/// What each variant implements. Call `reset` first.
template <class T>
class Ensemble {
 public:
  virtual ~Ensemble() = default;
  virtual void reset() = 0;
  /// On the GPU, the work may still be queued when this returns.
  virtual void advance(std::int64_t steps) = 0;
  /// In the layout of `Vectors`.
  [[nodiscard]] virtual std::vector<T> states() const = 0;
};

template <class T>
using MakeEnsemble = std::unique_ptr<Ensemble<T>> (*)(const Sweep&, CUstream_st*);

template <class T>
std::unique_ptr<Ensemble<T>> make_cpu(const Sweep& sweep, CUstream_st* unused);
template <class T>
std::unique_ptr<Ensemble<T>> make_staged(const Sweep& sweep, CUstream_st* stream);
template <class T>
std::unique_ptr<Ensemble<T>> make_tuned(const Sweep& sweep, CUstream_st* stream);

}  // namespace kerf::rk4
