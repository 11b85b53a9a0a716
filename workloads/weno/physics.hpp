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
  const T stiffness = T(kGamma) * flow.pressure;
  return (u > v ? u : v) + stiffness * reciprocal_sqrt(stiffness * state[0]);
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

/// Five values a to e in a row, with their differences. A walk along a line computes each
/// difference once, for all the stencils that hold it.
template <class T>
class FivePoints {
 public:
  /// Drops `a`, and takes `next` as `e`.
  KERF_HOST_DEVICE void push(T next) {
    const T step = next - values_[2];
    const T curve = step - steps_[2];
    values_ = {values_[1], values_[2], next};
    steps_ = {steps_[1], steps_[2], step};
    twists_ = {twists_[1], curve - curves_[2]};
    curves_ = {curves_[1], curves_[2], curve};
    floors_ = {floors_[1], floors_[2], T(4.0 / 3) * curve * curve + kEpsilon};
  }

  /// The WENO value at the face between `c` and `d`, or with `kBackwards`, between `c` and `b`.
  template <bool kBackwards>
  [[nodiscard]] KERF_HOST_DEVICE T reconstruct() const {
    const T bc = steps_[0];
    const T cd = steps_[1];
    // (epsilon + smoothness indicator)^2 of the three-point stencils, with the squares multiplied
    // out so that the part that depends on curvature alone can be shared.
    const T left = squared(floors_[0] + bc * (bc + curves_[0]));
    const T middle = squared(floors_[1] + bc * cd);
    const T right = squared(floors_[2] + cd * (cd - curves_[2]));
    return kBackwards ? values_[0] - blend(right, middle, left, twists_[1], twists_[0], cd, bc)
                      : values_[0] + blend(left, middle, right, twists_[0], twists_[1], bc, cd);
  }

 private:
  /// The scheme's 1e-6, for indicators of doubled fluxes.
  static constexpr T kEpsilon = T(4e-6);

  KERF_HOST_DEVICE static T squared(T x) { return x * x; }

  /// The weighted mean of the three candidates, less `c`. Over a common denominator the weights
  /// need one division in place of four; in float that holds for jumps in flux of up to 1000.
  KERF_HOST_DEVICE static T blend(T upwind, T middle, T downwind, T upwind_twist, T downwind_twist,
                                  T upwind_step, T downwind_step) {
    const T weights = middle * (downwind + 3 * upwind) + 6 * (upwind * downwind);
    // The outer candidates differ from the middle one by a third and a sixth of their twists.
    const T outer = middle * (downwind * upwind_twist + T(1.5) * (upwind * downwind_twist));
    return T(1.0 / 3) * ((downwind_step + T(0.5) * upwind_step) - outer * reciprocal(weights));
  }

  std::array<T, 3> values_{};  ///< c, d and e
  std::array<T, 3> steps_{};   ///< c - b, d - c and e - d
  std::array<T, 3> curves_{};  ///< Second differences about b, c and d
  std::array<T, 3> floors_{};  ///< What each curve and epsilon add to an indicator
  std::array<T, 2> twists_{};  ///< Third differences
};

/// The last six points of a walk along a line.
template <class T>
class FaceStencil {
 public:
  KERF_HOST_DEVICE void push(Split<T> next) {
    plus_.push(newest_plus_);
    newest_plus_ = next.plus;
    minus_.push(next.minus);
  }

  /// Twice the numerical flux through the face in their middle.
  [[nodiscard]] KERF_HOST_DEVICE T flux() const {
    return plus_.template reconstruct<false>() + minus_.template reconstruct<true>();
  }

 private:
  // Each half of the flux leaves out the point that is farthest downwind.
  FivePoints<T> plus_;
  FivePoints<T> minus_;
  T newest_plus_ = 0;
};

/// The result of a Runge-Kutta stage, from the step's `start`, the stage's `input`, and `change`,
/// which is dt L(input). As an increment, it keeps totals although 1/3 and 2/3 are rounded.
template <class T>
KERF_HOST_DEVICE T stage_result(int stage, T start, T input, T change) {
  const T weight = stage == 0 ? T(1) : stage == 1 ? T(0.25) : T(2.0 / 3);
  return start + weight * ((input - start) + change);
}

}  // namespace kerf::weno
