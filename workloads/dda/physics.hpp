#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "workloads/common/integers.hpp"
#include "workloads/dda/complex.hpp"

// The discrete dipole approximation in ADDA's conventions, with k = 1. The unknown is the exciting
// field x = P / alpha, so that A x = E with A = I - alpha G. This is ADDA's symmetrised system
// divided by a constant: its iterations and relative residuals are the same.

namespace kerf::dda {

using Index3 = std::array<int, 3>;
using Real3 = std::array<double, 3>;

/// The sides of a box of cells. Axis 0, called x, is contiguous in memory.
struct Box {
  Index3 sides;

  [[nodiscard]] KERF_HOST_DEVICE std::size_t size() const {
    return static_cast<std::size_t>(sides[0]) * sides[1] * sides[2];
  }
  [[nodiscard]] KERF_HOST_DEVICE Index3 cell(std::size_t index) const {
    const std::size_t row = index / sides[0];
    return {static_cast<int>(index % sides[0]), static_cast<int>(row % sides[1]),
            static_cast<int>(row / sides[1])};
  }
  [[nodiscard]] KERF_HOST_DEVICE std::size_t index(Index3 at) const {
    return (static_cast<std::size_t>(at[2]) * sides[1] + at[1]) * sides[0] + at[0];
  }
  [[nodiscard]] KERF_HOST_DEVICE bool contains(Index3 at) const {
    return at[0] < sides[0] && at[1] < sides[1] && at[2] < sides[2];
  }
  /// The same cells as an array [outer][along `axis`][inner].
  [[nodiscard]] Box around(int axis) const {
    Box lines{{1, sides[axis], 1}};
    for (int i = 0; i < 3; ++i) {
      if (i != axis) lines.sides[i < axis ? 0 : 2] *= sides[i];
    }
    return lines;
  }
};

/// A particle and the wave that lights it. The axes of a box are renamed to suit the FFT passes. A
/// vector holds the three components one after another, and zero in empty cells.
struct Particle {
  Box box;
  bool sphere;
  std::size_t dipoles;
  double spacing;
  Complex<double> polarizability;
  Real3 direction;
  Real3 polarization;

  [[nodiscard]] KERF_HOST_DEVICE std::size_t vector_size() const { return 3 * box.size(); }

  [[nodiscard]] KERF_HOST_DEVICE bool occupied(Index3 cell) const {
    if (!sphere) return true;
    const int n = box.sides[0];
    const auto square = [n](int i) { return (2 * i + 1 - n) * (2 * i + 1 - n); };
    return square(cell[0]) + square(cell[1]) + square(cell[2]) <= n * n;
  }

  /// The empty cells at each end of the line along z through (x, y).
  [[nodiscard]] int margin(int x, int y) const;
};

/// Element `i` of the incident field.
KERF_HOST_DEVICE Complex<double> incident_field(const Particle& particle, std::size_t i) {
  const Index3 cell = particle.box.cell(i % particle.box.size());
  const double amplitude = particle.polarization[i / particle.box.size()];
  if (amplitude == 0 || !particle.occupied(cell)) return {};
  double path = 0;
  for (int axis = 0; axis < 3; ++axis) {
    path += particle.direction[axis] * (cell[axis] - (particle.box.sides[axis] - 1) / 2.0);
  }
  return amplitude * phase(path * particle.spacing);
}

/// Its parts lie in [-1, 1), and are exact in FP32.
KERF_HOST_DEVICE Complex<double> noise(std::size_t i) {
  const std::uint64_t bits = split_mix(i);
  return {static_cast<double>(bits >> 40) * 0x1p-23 - 1,
          static_cast<double>((bits >> 16) & 0xffffff) * 0x1p-23 - 1};
}

/// Element `i` of the vector that `matvec` multiplies. A plane wave would hide index bugs.
KERF_HOST_DEVICE Complex<double> noise_field(const Particle& particle, std::size_t i) {
  const bool occupied = particle.occupied(particle.box.cell(i % particle.box.size()));
  return occupied ? noise(i) : Complex<double>{};
}

/// A symmetric 3x3 matrix: xx, yy, zz, xy, xz, yz.
template <class T>
using Symmetric = std::array<Complex<T>, 6>;

template <class T>
KERF_HOST_DEVICE void multiply(const Symmetric<T>& m, Complex<T>& x, Complex<T>& y, Complex<T>& z) {
  const Complex<T> new_x = add_product(add_product(m[0] * x, m[3], y), m[4], z);
  const Complex<T> new_y = add_product(add_product(m[3] * x, m[1], y), m[5], z);
  z = add_product(add_product(m[4] * x, m[5], y), m[2], z);
  x = new_x;
  y = new_y;
}

/// Whether reflecting `axis` negates `component` of the interaction, or of its transform.
KERF_HOST_DEVICE bool is_odd(int component, int axis) {
  return component >= 3 && axis != 5 - component;
}

/// `m` with each axis reflected whose sign is -1.
template <class T>
KERF_HOST_DEVICE Symmetric<T> reflected(const Symmetric<T>& m, T x, T y, T z) {
  return {m[0], m[1], m[2], (x * y) * m[3], (x * z) * m[4], (y * z) * m[5]};
}

/// The block of A between two cells that lie `offset` apart.
KERF_HOST_DEVICE Symmetric<double> interaction(const Particle& particle, Index3 offset) {
  const double x = offset[0];
  const double y = offset[1];
  const double z = offset[2];
  const double square = x * x + y * y + z * z;
  if (square == 0) return {{{1, 0}, {1, 0}, {1, 0}, {}, {}, {}}};
  const double r = std::sqrt(square) * particle.spacing;
  const Complex<double> wave = (-1 / (r * r * r)) * (particle.polarizability * phase(r));
  const Complex<double> isotropic = wave * Complex<double>{r * r - 1, r};
  const Complex<double> radial = (1 / square) * (wave * Complex<double>{3 - r * r, -3 * r});
  return {isotropic + (x * x) * radial,
          isotropic + (y * y) * radial,
          isotropic + (z * z) * radial,
          (x * y) * radial,
          (x * z) * radial,
          (y * z) * radial};
}

/// Where an index of a periodic axis lies in the half from 0 to length / 2.
struct Folded {
  int index;
  bool mirrored;

  template <class T>
  [[nodiscard]] KERF_HOST_DEVICE T sign() const {
    return mirrored ? -1 : 1;
  }
};

KERF_HOST_DEVICE Folded fold(int index, int length) {
  return 2 * index > length ? Folded{length - index, true} : Folded{index, false};
}

/// The indices that are left after folding all three axes.
KERF_HOST_DEVICE Box octant_of(const Box& padded) {
  return {{padded.sides[0] / 2 + 1, padded.sides[1] / 2 + 1, padded.sides[2] / 2 + 1}};
}

/// A cell of the circulant that holds A. It carries the 1 / size of the inverse transform.
template <class T>
KERF_HOST_DEVICE Symmetric<T> circulant(const Particle& particle, const Box& padded, Index3 cell) {
  const Folded x = fold(cell[0], padded.sides[0]);
  const Folded y = fold(cell[1], padded.sides[1]);
  const Folded z = fold(cell[2], padded.sides[2]);
  Symmetric<T> result{};
  if (!particle.box.contains({x.index, y.index, z.index})) return result;
  const Symmetric<double> block = interaction(
      particle, {x.sign<int>() * x.index, y.sign<int>() * y.index, z.sign<int>() * z.index});
  const double scale = 1 / static_cast<double>(padded.size());
  for (int k = 0; k < 6; ++k) result[k] = (scale * block[k]).template as<T>();
  return result;
}

}  // namespace kerf::dda
