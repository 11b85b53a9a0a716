#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "workloads/fwave/grid.hpp"
#include "workloads/fwave/physics.hpp"

namespace kerf::fwave {

/// An initial state, as a function that the host or the device can evaluate at any size.
struct Problem {
  enum class Kind : std::uint8_t { tsunami, dam_break, lake, choppy };

  Kind kind = Kind::tsunami;
  double h_left = 10;
  double h_right = 8;

  /// No cell starts deeper than this.
  [[nodiscard]] double depth() const {
    return kind == Kind::dam_break ? std::max(h_left, h_right)
           : kind == Kind::lake    ? lake_depth
                                   : sea_depth;
  }
  [[nodiscard]] double wave_speed() const { return std::sqrt(gravity * depth()); }
  [[nodiscard]] double dt_over_dx() const { return 0.45 / wave_speed(); }

  template <class T>
  [[nodiscard]] KERF_HOST_DEVICE Cell<T> cell(const Grid& grid, std::int64_t i,
                                              std::int64_t j) const {
    if (kind == Kind::tsunami) return {.h = T(sea_depth), .b = T(uplift(grid, i, j) - sea_depth)};
    if (kind == Kind::dam_break) return {.h = T(i < grid.x.size / 2 ? h_left : h_right)};

    const auto seed = 5 * static_cast<std::uint64_t>(j * grid.x.size + i);
    const bool island = noise(seed + 4) < 0.05;
    if (island) return {.b = 5};
    if (kind == Kind::lake) {
      const T h = T(lake_depth * (1 - noise(seed)));
      return {.h = h, .b = -h};
    }
    const double h = sea_depth * (1 - 0.3 * noise(seed));
    return {T(h), T(h * (noise(seed + 1) - 0.5)), T(h * (noise(seed + 2) - 0.5)),
            T(4 * noise(seed + 3) - h)};
  }

 private:
  static constexpr double sea_depth = 100;
  static constexpr double lake_depth = 4000;

  /// The longer side of the grid spans 10 km, and the bed has moved within 500 m of the centre.
  KERF_HOST_DEVICE static double uplift(const Grid& grid, std::int64_t i, std::int64_t j) {
    const double half_cell = 10.0 / static_cast<double>(std::max(grid.x.size, grid.y.size));
    const double x = half_cell * static_cast<double>(2 * i + 1 - grid.x.size);
    const double y = half_cell * static_cast<double>(2 * j + 1 - grid.y.size);
    if (std::abs(x) > 1 || std::abs(y) > 1) return 0;
    return 5 * std::sin(std::numbers::pi * (x + 1)) * (1 - y * y);
  }

  /// In [0, 1).
  KERF_HOST_DEVICE static double noise(std::uint64_t seed) {
    return static_cast<double>(split_mix(seed) >> 40) / (1 << 24);
  }
};

}  // namespace kerf::fwave
