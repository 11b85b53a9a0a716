#pragma once

#include <cstddef>
#include <vector>

#include "workloads/dda/axis.hpp"

// How the `tuned` variant cuts its transforms into kernels. A pass runs consecutive stages of one
// axis on tiles in shared memory. An axis takes one pass if its lines fit there, and more if not.

namespace kerf::dda {

/// What every CUDA device gives a block without being asked.
inline constexpr std::size_t guaranteed_shared_bytes = 48 << 10;
/// Also the width of shared memory's banks.
inline constexpr std::size_t cache_line_bytes = 128;
inline constexpr unsigned max_tile_threads = 256;
/// The innermost radix along x. A thread holds this many frequencies of all three components.
inline constexpr int fused_radix = 4;

struct TileLaunch {
  unsigned blocks;
  unsigned threads;
  std::size_t shared_bytes;
};

/// Divides by multiplying. Exact while the dividend times the divisor is below 2^31.
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(unsigned divisor) : inverse_(((1U << 31) + divisor - 1) / divisor) {}
  [[nodiscard]] KERF_HOST_DEVICE unsigned divide(unsigned dividend) const {
    return static_cast<unsigned>((std::uint64_t{2 * dividend} * inverse_) >> 32);
  }

 private:
  unsigned inverse_ = 0;
};

/// The stages of one pass. They join `points` points of the axis, which lie `step` apart.
struct TileStages {
  struct Stage {
    int radix;
    /// In points of the tile.
    unsigned stride;
    Divisor by_stride;
    unsigned butterflies;
    unsigned twiddles;
  };
  static constexpr int max_count = 6;

  int count;
  unsigned points;
  unsigned step;
  Stage at[max_count];
};

/// Transforms the columns of slabs, each an array [points][width]. Before a forward pass, and after
/// an inverse one, only the first `cropped_size` values of each slab are stored.
struct StridedPass {
  TileStages stages;
  /// The values between two neighbours along the axis.
  unsigned inner;
  unsigned width;
  unsigned cropped_size;
  /// The second half of each column is known to be padding.
  bool pruned;
  /// A tile has 2^tile_shift columns.
  unsigned tile_shift;
  unsigned tiles_per_slab;
  TileLaunch shape;
};

/// Transforms rows along x, multiplies by the tensor, and transforms back. Its stages leave out the
/// innermost one. If other passes have taken the outer stages, a row falls into several segments.
struct FusedPass {
  TileStages stages;
  unsigned rows;
  unsigned segments;
  /// The values stored of each segment.
  unsigned cropped_size;
  bool pruned;
  /// A tile has the three components of 2^tile_shift rows.
  unsigned tile_shift;
  Divisor by_lines;
  Divisor by_points;
  /// In shared memory, a line is `fused_radix` planes this far apart.
  unsigned plane_pitch;
  /// The values in one component of the tensor.
  std::size_t octant_size;
  TileLaunch shape;

  [[nodiscard]] KERF_HOST_DEVICE unsigned line_pitch() const {
    return fused_radix * plane_pitch + 1;
  }
};

struct TileLimits {
  /// Of one complex number.
  std::size_t value_bytes;
  std::size_t shared_bytes;
};

/// The passes for the first `stages` stages of `axis`, over an array [outer][cells][inner].
std::vector<StridedPass> plan_strided(const Axis& axis, std::size_t stages, std::size_t outer,
                                      int cells, unsigned inner, const TileLimits& limits);

struct PassPlan {
  /// The strided passes of one axis, and the size of the array that they leave.
  struct Leg {
    int axis;
    std::vector<StridedPass> passes;
    std::size_t size;
  };

  Axes axes;
  /// In the order of a forward transform: z, y, and x if its lines are long.
  std::vector<Leg> legs;
  FusedPass fused;
};

PassPlan plan_passes(const Box& box, const TileLimits& limits);

/// One of the up to four lines along x that share a line of the tensor's octant.
struct alignas(8) MirrorRow {
  /// In the transformed array.
  unsigned row;
  unsigned octant_row : 30;
  unsigned mirrored_y : 1;
  unsigned mirrored_z : 1;

  template <class T>
  [[nodiscard]] KERF_HOST_DEVICE Symmetric<T> reflect(const Symmetric<T>& m, T sign_x) const {
    return reflected<T>(m, sign_x, mirrored_y != 0 ? -1 : 1, mirrored_z != 0 ? -1 : 1);
  }
};

/// Every line along x, with those that share an octant row side by side, and full fours first.
std::vector<MirrorRow> mirror_rows(const Axes& axes);

}  // namespace kerf::dda
