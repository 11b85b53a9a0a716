#pragma once

#include "workloads/common/portable.hpp"

// The Lorenz system and the classical Runge-Kutta step, for every variant. A step carries x and y
// in units of the root of beta, and z - rho. Each component of a slope is then one instruction,
// with the constants folded into the step's weights, and a step is 35.

namespace kerf::rk4 {

inline constexpr double sigma = 10;
inline constexpr double beta = 8.0 / 3;
inline constexpr double root_beta = 1.632993161855452065;

template <class T>
struct Vector {
  T x, y, z;
};

/// A length of time, with the sigma and beta that `slope` leaves out.
template <class T>
struct Weight {
  explicit Weight(double time)
      : x(static_cast<T>(sigma * time)), y(static_cast<T>(time)), z(static_cast<T>(beta * time)) {}
  T x, y, z;
};

template <class T>
struct Weights {
  explicit Weights(double dt) : full(dt), half(dt / 2), sixth(dt / 6) {}
  Weight<T> full, half, sixth;
};

template <class T>
KERF_HOST_DEVICE Vector<T> to_carried(Vector<T> u, T rho) {
  return {u.x * T(1 / root_beta), u.y * T(1 / root_beta), u.z - rho};
}

template <class T>
KERF_HOST_DEVICE Vector<T> from_carried(Vector<T> u, T rho) {
  return {u.x * T(root_beta), u.y * T(root_beta), u.z + rho};
}

/// (x' / sigma, y', z' / beta + rho) of a carried state.
template <class T>
KERF_HOST_DEVICE Vector<T> slope(Vector<T> u) {
  return {u.y - u.x, -u.x * u.z - u.y, u.x * u.y - u.z};
}

/// Follows the part of z' that `slope` leaves out. It is constant, so stages can share it.
template <class T>
KERF_HOST_DEVICE Vector<T> drift(Vector<T> u, T rho, Weight<T> time) {
  return {u.x, u.y, u.z - time.z * rho};
}

template <class T>
KERF_HOST_DEVICE Vector<T> follow(Vector<T> u, Vector<T> k, Weight<T> time) {
  return {u.x + time.x * k.x, u.y + time.y * k.y, u.z + time.z * k.z};
}

/// u + dt/6 (k1 + 2 k2 + 2 k3 + k4). k4 comes last, so that only one instruction waits for it.
template <class T>
KERF_HOST_DEVICE Vector<T> combine(Vector<T> u, Vector<T> k1, Vector<T> k2, Vector<T> k3,
                                   Vector<T> k4, Weight<T> sixth) {
  const Vector<T> early{k1.x + 2 * k2.x + 2 * k3.x, k1.y + 2 * k2.y + 2 * k3.y,
                        k1.z + 2 * k2.z + 2 * k3.z};
  return follow(follow(u, early, sixth), k4, sixth);
}

/// One step of a carried state.
template <class T>
KERF_HOST_DEVICE Vector<T> step(Vector<T> u, T rho, const Weights<T>& dt) {
  const auto half_drifted = drift(u, rho, dt.half);
  const auto drifted = drift(u, rho, dt.full);
  const auto k1 = slope(u);
  const auto k2 = slope(follow(half_drifted, k1, dt.half));
  const auto k3 = slope(follow(half_drifted, k2, dt.half));
  const auto k4 = slope(follow(drifted, k3, dt.full));
  return combine(drifted, k1, k2, k3, k4, dt.sixth);
}

}  // namespace kerf::rk4
