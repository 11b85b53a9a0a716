#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "workloads/dda/physics.hpp"

namespace kerf::dda {

/// The FFT along one axis of the padded box.
struct Axis {
  struct Stage {
    int radix;
    /// Between the points of one butterfly.
    unsigned stride;
    /// Where this stage's part of the twiddle table starts.
    unsigned twiddles;
  };

  int length = 1;
  /// From the outermost, in the order of a forward transform.
  std::vector<Stage> stages;

  /// Where a forward transform leaves a frequency.
  [[nodiscard]] unsigned position_of(int frequency) const;

  template <class T>
  [[nodiscard]] std::vector<Complex<T>> twiddle_table() const;
};

using Axes = std::array<Axis, 3>;

Box padded_box(const Axes& axes);

/// The cheapest transform of `radices` (in falling order) that convolves `cells` values without
/// wrapping round. An `innermost` radix above 1 comes last, after at least one other stage.
Axis plan_axis(int cells, std::span<const int> radices, int innermost = 1);

Axes cpu_axes(const Box& box);

/// The box for cuFFT: each side the least even number from 2n on with no prime factor above 7.
Box doubled_box(const Box& box);

/// Where the transforms along y and z leave the line along x that is a mirror image of a row of
/// the octant. Frequencies 0 and length / 2 are their own images, and have no other.
std::optional<unsigned> mirror_row(const Axes& axes, std::size_t octant_row, bool mirrored_y,
                                   bool mirrored_z);

}  // namespace kerf::dda
