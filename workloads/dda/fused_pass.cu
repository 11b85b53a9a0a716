#include "workloads/dda/tile.cuh"

namespace kerf::dda {
namespace {

/// The three components of a few rows. Each such line is stored as `fused_radix` planes, by its
/// position modulo that radix: the outer stages see the planes as columns, and the innermost one
/// takes one point from each.
struct RowTile {
  static constexpr bool stores_spectrum = false;

  const FusedPass& pass;
  unsigned segment;
  unsigned row_count;
  const MirrorRow* rows;

  __device__ RowTile(const FusedPass& fused, const MirrorRow* all_rows) : pass(fused) {
    const unsigned tile = pass.segments == 1 ? blockIdx.x : blockIdx.x / pass.segments;
    segment = blockIdx.x - tile * pass.segments;
    row_count = min(1U << pass.tile_shift, pass.rows - (tile << pass.tile_shift));
    rows = all_rows + (tile << pass.tile_shift);
  }

  __device__ unsigned lines() const { return 3U << pass.tile_shift; }
  __device__ unsigned row_of(unsigned line) const { return line & ((1U << pass.tile_shift) - 1); }
  __device__ unsigned columns() const { return fused_radix * lines(); }
  __device__ unsigned step() const { return fused_radix; }
  __device__ unsigned shared_pitch() const { return 1; }
  __device__ unsigned global_pitch() const { return fused_radix; }
  __device__ unsigned margin() const { return 0; }

  /// Neighbouring threads go along a line where they touch global memory, and elsewhere across
  /// the lines, which avoids bank conflicts at any stride.
  __device__ Task task(unsigned item, const TileStages::Stage& stage, bool outermost) const {
    const unsigned plane = item % fused_radix;
    const unsigned rest = item / fused_radix;
    const unsigned slow = (outermost ? stage.by_stride : pass.by_lines).divide(rest);
    const unsigned fast = rest - slow * (outermost ? stage.stride : lines());
    const unsigned line = outermost ? slow : fast;
    return {row_of(line) < row_count,
            outermost ? fast : slow,
            line,
            line * pass.line_pitch() + plane * pass.plane_pitch,
            plane,
            plane};
  }
  __device__ std::size_t cropped_start(const Task& task) const {
    const unsigned row = (task.line >> pass.tile_shift) * pass.rows + rows[row_of(task.line)].row;
    return static_cast<std::size_t>(row * pass.segments + segment) * pass.cropped_size;
  }
  __device__ std::size_t spectrum_start() const { return 0; }
};

/// Asks the L2 cache for `count` values, with one warp.
template <class T>
__device__ __forceinline__ void prefetch(const Complex<T>* values, unsigned count) {
  constexpr unsigned line = cache_line_bytes / sizeof(Complex<T>);
#pragma unroll 1
  for (unsigned i = threadIdx.x % warpSize * line; i < count; i += warpSize * line) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(values + i));
  }
}

/// Starts all of a tile's reads at once. Otherwise each round of each stage waits for its own.
template <class T>
__device__ __forceinline__ void prefetch_tile(const RowTile& tile, const PassData<T>& data,
                                              const OctantView<T>& octant) {
  const FusedPass& pass = tile.pass;
  if (pass.segments > 1 || pass.cropped_size < 64) return;
  const unsigned slots = 2 * pass.stages.points + 1;
  for (unsigned i = threadIdx.x / warpSize; i < tile.row_count; i += blockDim.x / warpSize) {
    const MirrorRow row = tile.rows[i];
    for (std::size_t k = 0; k < 3; ++k) {
      prefetch(data.in + (k * pass.rows + row.row) * pass.cropped_size, pass.cropped_size);
    }
    if (row.mirrored_y || row.mirrored_z) continue;
    for (std::size_t k = 0; k < 6; ++k) {
      prefetch(octant.values + k * pass.octant_size + std::size_t{row.octant_row} * slots, slots);
    }
  }
}

/// The innermost stage forward, the product with the tensor, and that stage back.
template <class T>
__device__ __forceinline__ void multiply_spectrum(const RowTile& tile,
                                                  const OctantView<T>& octant) {
  const FusedPass& pass = tile.pass;
  const unsigned points = pass.stages.points;
  const unsigned quarter = points * pass.segments;
  const unsigned component_pitch = pass.line_pitch() << pass.tile_shift;

  for (unsigned item = threadIdx.x; item < tile.row_count * points; item += blockDim.x) {
    const unsigned line = pass.by_points.divide(item);
    const unsigned point = item - line * points;
    const MirrorRow row = tile.rows[line];
    const unsigned own = tile.segment * points + point;
    const unsigned partner = octant.partners[own];
    const unsigned slots[fused_radix] = {own, quarter + own, quarter + partner, partner};
    const Complex<T>* tensor =
        octant.values + static_cast<std::size_t>(row.octant_row) * (2 * quarter + 1);
    Complex<T>* shared = shared_tile<T>() + (line * pass.line_pitch() + point);

    Complex<T> v[3][fused_radix];
    unrolled<3>([&](auto c) {
      unrolled<fused_radix>(
          [&](auto k) { v[c][k] = shared[c * component_pitch + k * pass.plane_pitch]; });
      dft<Direction::forward>(v[c]);
    });
    unrolled<fused_radix>([&](auto k) {
      Symmetric<T> m;
      unrolled<6>([&](auto c) { m[c] = (tensor + c * pass.octant_size)[slots[k]]; });
      multiply(row.reflect<T>(m, k < 2 ? 1 : -1), v[0][k], v[1][k], v[2][k]);
    });
    unrolled<3>([&](auto c) {
      dft<Direction::inverse>(v[c]);
      unrolled<fused_radix>(
          [&](auto k) { shared[c * component_pitch + k * pass.plane_pitch] = v[c][k]; });
    });
  }
}

// Its launch bounds leave a thread the registers to hold twelve values without spilling.
template <class T>
__global__ void __launch_bounds__(max_tile_threads, sizeof(T) == 8 ? 2 : 3)
    convolve_rows(const FusedPass pass, const PassData<T> data, const OctantView<T> octant) {
  const RowTile tile(pass, octant.rows);
  // FP32 has threads enough to hide the wait, and no instructions to spare.
  if constexpr (sizeof(T) == 8) prefetch_tile(tile, data, octant);
  run_stages<Direction::forward>(tile, data);
  __syncthreads();
  multiply_spectrum(tile, octant);
  __syncthreads();
  run_stages<Direction::inverse>(tile, data);
}

}  // namespace

template <class T>
void launch_fused(const FusedPass& pass, const PassData<T>& data, const OctantView<T>& octant,
                  cudaStream_t stream) {
  launch_tiles(convolve_rows<T>, pass.shape, stream, pass, data, octant);
}

template void launch_fused(const FusedPass&, const PassData<float>&, const OctantView<float>&,
                           cudaStream_t);
template void launch_fused(const FusedPass&, const PassData<double>&, const OctantView<double>&,
                           cudaStream_t);

}  // namespace kerf::dda
