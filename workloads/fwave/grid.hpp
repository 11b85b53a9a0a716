#pragma once

#include <cstdint>

#include "workloads/common/integers.hpp"
#include "workloads/common/portable.hpp"

namespace kerf::fwave {

enum class Boundary : std::uint8_t { open, wall, periodic };

/// One direction of the grid. Either both ends are periodic or neither is.
struct Axis {
  std::int64_t size = 1;
  Boundary low = Boundary::wall;
  Boundary high = Boundary::wall;

  static constexpr std::int64_t land = -1;

  [[nodiscard]] KERF_HOST_DEVICE bool periodic() const { return low == Boundary::periodic; }
  [[nodiscard]] KERF_HOST_DEVICE bool contains(std::int64_t i) const { return i >= 0 && i < size; }

  /// The cell that position `i`, from -1 to `size`, is a copy of; or `land` behind a wall.
  [[nodiscard]] KERF_HOST_DEVICE std::int64_t source(std::int64_t i) const {
    if (contains(i)) return i;
    if (periodic()) return i < 0 ? size - 1 : 0;
    if ((i < 0 ? low : high) == Boundary::wall) return land;
    return i < 0 ? 0 : size - 1;
  }
};

struct Grid {
  Axis x, y;
  [[nodiscard]] KERF_HOST_DEVICE std::int64_t cells() const { return x.size * y.size; }
};

/// By default, dry.
template <class T>
struct Cell {
  T h{}, hu{}, hv{}, b{};
};

/// A view of a grid's four arrays, each in rows.
template <class T>
struct Fields {
  T *h, *hu, *hv, *b;

  /// `water` holds h, hu and hv, one after another.
  static Fields of(T* water, T* bed, std::int64_t cells) {
    return {water, water + cells, water + 2 * cells, bed};
  }
  [[nodiscard]] KERF_HOST_DEVICE Cell<T> get(std::int64_t i) const {
    return {h[i], hu[i], hv[i], b[i]};
  }
  KERF_HOST_DEVICE void set_water(std::int64_t i, const Cell<T>& cell) const {
    h[i] = cell.h;
    hu[i] = cell.hu;
    hv[i] = cell.hv;
  }
  KERF_HOST_DEVICE void set(std::int64_t i, const Cell<T>& cell) const {
    set_water(i, cell);
    b[i] = cell.b;
  }
};

}  // namespace kerf::fwave
