#pragma once

#include "workloads/common/fast_math.hpp"

// The f-wave solver with Roe speeds, for every variant. It is written with selections and no
// branches, so that it fills vector lanes and warps alike.

namespace kerf::fwave {

inline constexpr double gravity = 9.80665;

/// A depth and the momentum along the sweep, or a change in them.
template <class T>
struct Water {
  T h, m;
};

template <class T>
KERF_HOST_DEVICE bool is_dry(T h) {
  return h <= 0;
}

/// What both edges of a cell need of it. In a dry cell only `h` means anything.
template <class T>
struct Side {
  T h, m;
  T surface;
  T root_h;
  T u_root_h;
};

template <class T>
KERF_HOST_DEVICE Side<T> side_of(Water<T> water, T bed) {
  const T inverse_root = reciprocal_sqrt(water.h);
  return {water.h, water.m, water.h + bed, water.h * inverse_root, water.m * inverse_root};
}

/// The net updates of the cells beside an edge. That of a dry cell must be discarded.
template <class T>
struct Updates {
  Water<T> left, right;
};

/// A dry side mirrors the wet one, as a wall does. With `open` it copies it, and nothing reflects.
template <class T>
KERF_HOST_DEVICE Updates<T> solve_edge(const Side<T>& l, const Side<T>& r, bool open = false) {
  const bool left_dry = is_dry(l.h);
  const bool right_dry = is_dry(r.h);
  const bool wall = left_dry | right_dry;

  const T c_squared = T(gravity / 2) * ((left_dry ? r.h : l.h) + (right_dry ? l.h : r.h));
  const T inverse_c = reciprocal_sqrt(c_squared);
  const T u_sum = l.u_root_h + r.u_root_h;
  const T wet_u = u_sum * reciprocal(l.root_h + r.root_h);
  const T u = wall ? T(0) : wet_u;
  const T slow = u - c_squared * inverse_c;
  const T fast = u + c_squared * inverse_c;

  // The jump in the surface stands for both pressure and bed slope, which keeps a lake at rest.
  const T wet_force = (r.u_root_h - l.u_root_h) * u_sum + c_squared * (r.surface - l.surface);
  const T flow = (right_dry ? -l.m : r.m) - (left_dry ? -r.m : l.m);
  const Water<T> jump{open ? T(0) : flow, wall ? T(0) : wet_force};

  const T slow_wave = (fast * jump.h - jump.m) * (T(0.5) * inverse_c);
  const T left_wave = slow < 0 ? slow_wave : T(0);
  const T left_force = left_wave * slow;
  const bool all_left = fast <= 0;
  const Water<T> left{all_left ? jump.h : left_wave, all_left ? jump.m : left_force};
  // The two waves add up to the jump.
  return {left, {jump.h - left.h, jump.m - left.m}};
}

/// A cell after one sweep, given the updates from its two edges.
template <class T>
KERF_HOST_DEVICE Water<T> updated(Water<T> water, Water<T> from_low, Water<T> from_high,
                                  T dt_over_dx) {
  const T h = water.h - dt_over_dx * (from_low.h + from_high.h);
  const T m = water.m - dt_over_dx * (from_low.m + from_high.m);
  const bool dry = is_dry(water.h);
  return {dry ? water.h : h, dry ? water.m : m};
}

}  // namespace kerf::fwave
