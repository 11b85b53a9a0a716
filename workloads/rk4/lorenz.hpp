#pragma once

#include "workloads/common/portable.hpp"

// The Lorenz system and the classical Runge-Kutta step, for every variant. Carrying z - rho, and
// folding sigma into the step's weights, brings a step down to 37 instructions.

namespace kerf::rk4 {

inline constexpr double sigma = 10;
inline constexpr double beta = 8.0 / 3;

template <class T>
struct Vector {
  T x, y, z;
};

/// A length of time: `x` carries the sigma that `slope` leaves out.
template <class T>
struct Weight {
  explicit Weight(double time) : x(static_cast<T>(sigma * time)), yz(static_cast<T>(time)) {}
  T x, yz;
};

template <class T>
struct Weights {
  explicit Weights(double dt) : full(dt), half(dt / 2), sixth(dt / 6) {}
  Weight<T> full, half, sixth;
};

template <class T>
KERF_HOST_DEVICE Vector<T> shift_z(Vector<T> u, T by) {
  return {u.x, u.y, u.z + by};
}

/// (x' / sigma, y', z') at `u`, which is (x, y, z - rho).
template <class T>
KERF_HOST_DEVICE Vector<T> slope(Vector<T> u, T rho) {
  const T drift = T(-beta) * rho;
  return {u.y - u.x, -u.x * u.z - u.y, u.x * u.y + (T(-beta) * u.z + drift)};
}

template <class T>
KERF_HOST_DEVICE Vector<T> follow(Vector<T> u, Vector<T> k, Weight<T> time) {
  return {u.x + time.x * k.x, u.y + time.yz * k.y, u.z + time.yz * k.z};
}

/// u + dt/6 (k1 + 2 k2 + 2 k3 + k4). k4 comes last, so that only one instruction waits for it.
template <class T>
KERF_HOST_DEVICE Vector<T> combine(Vector<T> u, Vector<T> k1, Vector<T> k2, Vector<T> k3,
                                   Vector<T> k4, Weight<T> sixth) {
  const Vector<T> early{k1.x + 2 * k2.x + 2 * k3.x, k1.y + 2 * k2.y + 2 * k3.y,
                        k1.z + 2 * k2.z + 2 * k3.z};
  return follow(follow(u, early, sixth), k4, sixth);
}

/// One step of (x, y, z - rho).
template <class T>
KERF_HOST_DEVICE Vector<T> step(Vector<T> u, T rho, const Weights<T>& dt) {
  const auto k1 = slope(u, rho);
  const auto k2 = slope(follow(u, k1, dt.half), rho);
  const auto k3 = slope(follow(u, k2, dt.half), rho);
  const auto k4 = slope(follow(u, k3, dt.full), rho);
  return combine(u, k1, k2, k3, k4, dt.sixth);
}

}  // namespace kerf::rk4
