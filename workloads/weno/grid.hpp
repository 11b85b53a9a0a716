#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "workloads/common/integers.hpp"
#include "workloads/weno/physics.hpp"

// A field holds one plane for each component, each indexed j * nx + i, with no ghost points.

namespace kerf::weno {

enum class Boundary : std::uint8_t { periodic, open, wall };

struct Grid {
  int nx = 1;
  int ny = 1;
  Boundary boundary = Boundary::periodic;

  [[nodiscard]] constexpr int extent(int axis) const { return axis == 0 ? nx : ny; }
  [[nodiscard]] constexpr std::size_t points() const { return static_cast<std::size_t>(nx) * ny; }
  [[nodiscard]] constexpr std::size_t values() const { return kComponents * points(); }
  [[nodiscard]] constexpr std::size_t offset(int i, int j) const {
    // With unsigned factors, this is one instruction on a GPU.
    return std::size_t{static_cast<unsigned>(j)} * static_cast<unsigned>(nx) +
           static_cast<unsigned>(i);
  }
  [[nodiscard]] constexpr std::array<int, 2> indices(std::size_t offset) const {
    return {static_cast<int>(offset % nx), static_cast<int>(offset / nx)};
  }
  /// False where every stencil along `axis` repeats one point, so that its fluxes cancel exactly.
  [[nodiscard]] constexpr bool varies_along(int axis) const {
    return extent(axis) > 1 || boundary == Boundary::wall;
  }
};

/// The point that stands for another, which may be a ghost.
struct Source {
  std::size_t offset;
  /// Whether a wall reverses the momentum along each axis.
  bool reversed_x;
  bool reversed_y;
};

/// Brings `index` into [0, extent), and says whether it was mirrored.
KERF_HOST_DEVICE bool fold(int& index, int extent, Boundary boundary) {
  bool mirrored = false;
  // A grid narrower than the stencil needs more than one turn.
  while (index < 0 || index >= extent) {
    const bool below = index < 0;
    if (boundary == Boundary::periodic) {
      index += below ? extent : -extent;
    } else if (boundary == Boundary::open) {
      index = below ? 0 : extent - 1;
    } else {
      index = below ? -1 - index : 2 * extent - 1 - index;
      mirrored = !mirrored;
    }
  }
  return mirrored;
}

KERF_HOST_DEVICE Source locate(const Grid& grid, int i, int j) {
  const bool reversed_x = fold(i, grid.nx, grid.boundary);
  const bool reversed_y = fold(j, grid.ny, grid.boundary);
  return {grid.offset(i, j), reversed_x, reversed_y};
}

/// The state at `offset` in planes of `points` values.
template <class T>
KERF_HOST_DEVICE State<T> read(const T* field, std::size_t points, std::size_t offset) {
  const T* first = field + offset;
  return {first[0], first[points], first[2 * points], first[3 * points]};
}

/// What the point that `source` stands for holds, given the state at `source.offset`.
template <class T>
KERF_HOST_DEVICE State<T> reflected(const State<T>& state, const Source& source) {
  return {state[0], source.reversed_x ? -state[1] : state[1],
          source.reversed_y ? -state[2] : state[2], state[kEnergy]};
}

template <class T>
KERF_HOST_DEVICE State<T> read(const T* field, std::size_t points, const Source& source) {
  return reflected(read(field, points, source.offset), source);
}

/// What a stage needs to know of the discretisation.
template <class T>
struct Scheme {
  Grid grid;
  /// For each axis, what turns the difference of two faces' fluxes into its part of dt L.
  std::array<T, 2> gain;
};

/// One Runge-Kutta stage. In the last, `output` is `start`.
template <class T>
struct Stage {
  int index;
  const T* start;
  const T* input;
  T* output;
};

}  // namespace kerf::weno
