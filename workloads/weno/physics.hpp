#pragma once

#include <array>
#include <cmath>

#include "workloads/common/fast_math.hpp"
#include "workloads/common/portable.hpp"

// The 2D Euler equations under WENO5-JS with global Lax-Friedrichs splitting and SSP-RK3.
// Axis 0 is x, and axis 1 is y.

namespace kerf::weno {

inline constexpr int kComponents = 4;
inline constexpr int kEnergy = 3;
inline constexpr int kStages = 3;
/// How far a point's stencil reaches to each side.
inline constexpr int kGhosts = 3;
inline constexpr double kGamma = 1.4;

/// Density, momentum along x and y, and energy.
template <class T>
using State = std::array<T, kComponents>;

template <class T>
struct Primitives {
  std::array<T, 2> velocity;
  T pressure;
};

template <class T>
KERF_HOST_DEVICE Primitives<T> primitives(const State<T>& state) {
  const T volume = reciprocal(state[0]);
  const T u = state[1] * volume;
  const T v = state[2] * volume;
  return {{u, v}, T(kGamma - 1) * (state[kEnergy] - T(0.5) * (state[1] * u + state[2] * v))};
}

/// Its maximum over the grid is the splitting's alpha.
template <class T>
KERF_HOST_DEVICE T wave_speed(const State<T>& state) {
  const Primitives<T> flow = primitives(state);
  const T u = std::abs(flow.velocity[0]);
  const T v = std::abs(flow.velocity[1]);
  return (u > v ? u : v) + std::sqrt(T(kGamma) * flow.pressure * reciprocal(state[0]));
}

/// F + alpha U and F - alpha U. These are twice the textbook's F+ and F-, to save the halving.
template <class T>
struct Split {
  T plus;
  T minus;
};

/// Splits one component's flux along one axis.
template <class T>
class Splitter {
 public:
  KERF_HOST_DEVICE Splitter(int component, int axis, T alpha)
      : pushed_(component == 1 + axis ? 1 : 0),
        worked_(component == kEnergy ? 1 : 0),
        alpha_(alpha) {}

  KERF_HOST_DEVICE Split<T> operator()(T value, T velocity, T pressure) const {
    const T flux = (value + worked_ * pressure) * velocity + pushed_ * pressure;
    return {flux + alpha_ * value, flux - alpha_ * value};
  }

 private:
  // Pressure pushes the momentum along the axis, and does work on the energy.
  T pushed_;
  T worked_;
  T alpha_;
};

/// (epsilon + smoothness indicator)^2 of a three-point stencil, up to a common factor.
template <class T>
KERF_HOST_DEVICE T roughness(T curvature, T slope) {
  // The indicator is scaled by 4 here, and by 4 more through the doubled fluxes.
  constexpr T epsilon = T(16 * 1e-6);
  const T indicator = slope * slope + (T(13.0 / 3) * curvature * curvature + epsilon);
  return indicator * indicator;
}

/// The value at the face between `c` and `d`, from upwind on the side of `a`.
///
/// It is written in differences, which a compiler shares between the faces of an unrolled line,
/// and over a common denominator, which leaves one division of the four. In float that holds for
/// jumps in the flux of up to about 1000.
template <class T>
KERF_HOST_DEVICE T reconstruct(T a, T b, T c, T d, T e) {
  const T ab = b - a;
  const T bc = c - b;
  const T cd = d - c;
  const T de = e - d;
  const T curve0 = bc - ab;
  const T curve1 = cd - bc;
  const T curve2 = de - cd;
  const T rough0 = roughness(curve0, curve0 + 2 * bc);
  const T rough1 = roughness(curve1, bc + cd);
  const T rough2 = roughness(curve2, curve2 - 2 * cd);
  // The weights are as rough1 rough2 : 6 rough0 rough2 : 3 rough0 rough1. The outer candidates
  // enter through their distances from the middle one, which are third differences.
  const T weights = rough1 * (rough2 + 3 * rough0) + 6 * (rough0 * rough2);
  const T outer = rough1 * (rough2 * (curve0 - curve1) + T(1.5) * (rough0 * (curve1 - curve2)));
  return c + T(1.0 / 3) * (outer * reciprocal(weights) + (cd + T(0.5) * bc));
}

/// Twice the numerical flux through the face between `c` and `d`.
template <class T>
KERF_HOST_DEVICE T face_flux(Split<T> a, Split<T> b, Split<T> c, Split<T> d, Split<T> e,
                             Split<T> f) {
  return reconstruct(a.plus, b.plus, c.plus, d.plus, e.plus) +
         reconstruct(f.minus, e.minus, d.minus, c.minus, b.minus);
}

/// The same, from six points in a row.
template <class T>
KERF_HOST_DEVICE T face_flux(const Split<T>* line) {
  return face_flux(line[0], line[1], line[2], line[3], line[4], line[5]);
}

/// The result of a Runge-Kutta stage, from the step's `start`, the stage's `input`, and `change`,
/// which is dt L(input). As an increment, it keeps totals although 1/3 and 2/3 are rounded.
template <class T>
KERF_HOST_DEVICE T stage_result(int stage, T start, T input, T change) {
  const T weight = stage == 0 ? T(1) : stage == 1 ? T(0.25) : T(2.0 / 3);
  return start + weight * ((input - start) + change);
}

}  // namespace kerf::weno
