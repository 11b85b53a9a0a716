#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "workloads/weno/grid.hpp"

// The initial states, which the host and the device each compute for themselves.

namespace kerf::weno {

/// `rough` is noise: a step changes every point of it whatever the grid's size, and all of the
/// reconstruction's weights matter. No wave in it is faster than 2.
enum class Flow : std::uint8_t { wave, vortex, sod, quadrants, rough };

inline constexpr double kWaveSide = 2;
inline constexpr double kVortexSide = 16;
/// The rough flow repeats after this many points along each axis.
inline constexpr int kRoughPeriod = 127;

/// A point's place in the domain, from 0 to 1.
KERF_HOST_DEVICE double position(int index, int extent) { return (index + 0.5) / extent; }

KERF_HOST_DEVICE State<double> conserved(double density, double u, double v, double pressure) {
  return {density, density * u, density * v,
          pressure / (kGamma - 1) + 0.5 * density * (u * u + v * v)};
}

KERF_HOST_DEVICE State<double> wave_at(double x, double y, double t) {
  const double phase = std::numbers::pi * (kWaveSide * (x + y) - t);
  return conserved(1 + 0.2 * std::sin(phase), 0.7, 0.3, 1);
}

KERF_HOST_DEVICE State<double> vortex_at(double x, double y, double t) {
  const double east = std::remainder(kVortexSide * (x - 0.5) - t, kVortexSide);
  const double north = std::remainder(kVortexSide * (y - 0.5) - t, kVortexSide);
  const double swirl = 5 / (2 * std::numbers::pi) * std::exp((1 - east * east - north * north) / 2);
  const double temperature = 1 - swirl * swirl / 7;
  const double density = temperature * temperature * std::sqrt(temperature);
  return conserved(density, 1 - swirl * north, 1 + swirl * east, density * temperature);
}

KERF_HOST_DEVICE State<double> quadrant(bool west, bool south) {
  if (south) return west ? conserved(0.138, 1.206, 1.206, 0.029) : conserved(0.5323, 0, 1.206, 0.3);
  return west ? conserved(0.5323, 1.206, 0, 0.3) : conserved(1.5, 0, 0, 1.5);
}

KERF_HOST_DEVICE State<double> rough_at(int i, int j) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  std::uint64_t hash = (j % kRoughPeriod * kRoughPeriod + i % kRoughPeriod + 1) * golden_ratio;
  hash = (hash ^ (hash >> 29)) * golden_ratio;
  const auto noise = [hash](int part) {
    return static_cast<std::uint16_t>(hash >> (16 * part)) / 32768.0 - 1;
  };
  return conserved(1 + 0.2 * noise(0), 0.4 * noise(1), 0.4 * noise(2), 1 + 0.2 * noise(3));
}

KERF_HOST_DEVICE State<double> initial_state(Flow flow, const Grid& grid, int i, int j) {
  const double x = position(i, grid.nx);
  const double y = position(j, grid.ny);
  switch (flow) {
    case Flow::wave:
      return wave_at(x, y, 0);
    case Flow::vortex:
      return vortex_at(x, y, 0);
    case Flow::sod:
      return x < 0.5 ? conserved(1, 0, 0, 1) : conserved(0.125, 0, 0, 0.1);
    case Flow::quadrants:
      return quadrant(x < 0.5, y < 0.5);
    default:
      return rough_at(i, j);
  }
}

template <class T>
KERF_HOST_DEVICE void set_initial_state(Flow flow, const Grid& grid, std::size_t point, T* field) {
  const auto [i, j] = grid.indices(point);
  const State<double> state = initial_state(flow, grid, i, j);
  for (int c = 0; c < kComponents; ++c) field[c * grid.points() + point] = static_cast<T>(state[c]);
}

}  // namespace kerf::weno
