#pragma once

#include "workloads/weno/device_solver.cuh"
#include "workloads/weno/tiling.hpp"

// The `tuned` kernel: a whole stage in one pass over memory. A block loads a tile to shared
// memory. Each warp takes one component, and its threads walk runs of points along x and then y,
// carrying the last face and the stencil's differences from one point to the next in registers.

namespace kerf::weno {

/// A block's tile in shared memory.
template <class T>
class Tile {
 public:
  __device__ Tile(const Grid& grid, const Tiling& tiling, T* shared)
      : grid_(grid),
        tiling_(tiling),
        left_(blockIdx.x % tiling.tiles_across * tiling.axes[0].points.value),
        bottom_(blockIdx.x / tiling.tiles_across * tiling.axes[1].points.value),
        records_(shared),
        changes_(shared + kRecordValues * tiling.records) {}

  /// Fills the records, ghosts included.
  __device__ __forceinline__ void load(const T* field) const {
    const int left = left_ - tiling_.axes[0].ghosts;
    const int bottom = bottom_ - tiling_.axes[1].ghosts;
    const int rows = tiling_.axes[1].points.value + 2 * tiling_.axes[1].ghosts;
    if (left >= 0 && bottom >= 0 && left + tiling_.pitch.value <= grid_.nx &&
        bottom + rows <= grid_.ny) {
      const T* corner = field + grid_.offset(left, bottom);
      load_records(corner, [&](int i, int j) { return grid_.offset(i, j); });
    } else {
      load_records(field, [&](int i, int j) { return locate(grid_, left + i, bottom + j); });
    }
  }

  /// The sweep along x sets the changes, and the one along y adds to them.
  template <int kAxis>
  __device__ __forceinline__ void sweep(T alpha, T gain) const {
    const TileAxis& along = tiling_.axes[kAxis];
    const Divisor& lines = tiling_.axes[1 - kAxis].points;
    const int component = threadIdx.x / kThreadsPerComponent;
    const Splitter<T> split(component, kAxis, alpha);
    const int record_stride = kRecordValues * (kAxis == 0 ? 1 : tiling_.pitch.value);
    const int change_stride = kAxis == 0 ? 1 : tiling_.change_pitch;

    for (int run = threadIdx.x % kThreadsPerComponent; run < along.runs;
         run += kThreadsPerComponent) {
      const int line = run - lines.quotient(run) * lines.value;
      const int first = lines.quotient(run) * along.run_length;
      const int length = min(along.run_length, along.points.value - first);
      const int i = kAxis == 0 ? first : line;
      const int j = kAxis == 0 ? line : first;
      const T* record = record_at(i, j) - kGhosts * record_stride;
      T* change = change_at(i, j, component);
      const auto next = [&] {
        const Split<T> flux =
            split(record[component], record[kVelocity + kAxis], record[kPressure]);
        record += record_stride;
        return flux;
      };

      Split<T> fluxes[kLongestRun + 2 * kGhosts];
#pragma unroll
      for (int k = 0; k < 2 * kGhosts; ++k) fluxes[k] = next();
      T behind = face_flux(fluxes);
#pragma unroll
      for (int k = 1; k <= kLongestRun; ++k) {
        fluxes[k + 2 * kGhosts - 1] = next();
        const T ahead = face_flux(fluxes + k);
        *change = kAxis == 0 ? gain * (ahead - behind) : *change + gain * (ahead - behind);
        if (k == length) break;
        behind = ahead;
        change += change_stride;
      }
    }
  }

  /// Stands in for the sweep along x.
  __device__ void clear_changes() const {
    for (int k = threadIdx.x; k < kComponents * tiling_.change_plane(); k += kTileThreads) {
      changes_[k] = 0;
    }
  }

  /// Calls `visit(k, i, j, offset)` for the k-th of the points that this thread updates.
  template <class Visit>
  __device__ __forceinline__ void for_own_points(Visit visit) const {
    const Divisor& width = tiling_.axes[0].points;
    const int columns = grid_.nx - left_;
    const int rows = min(tiling_.axes[1].points.value, grid_.ny - bottom_);
#pragma unroll
    for (int k = 0; k < kPointsPerThread; ++k) {
      const int point = threadIdx.x + k * kTileThreads;
      const int j = width.quotient(point);
      const int i = point - j * width.value;
      if (i < columns && j < rows) visit(k, i, j, grid_.offset(left_ + i, bottom_ + j));
    }
  }

  __device__ __forceinline__ const T* record_at(int i, int j) const {
    return records_ + kRecordValues * ((j + tiling_.axes[1].ghosts) * tiling_.pitch.value + i +
                                       tiling_.axes[0].ghosts);
  }
  __device__ __forceinline__ T* change_at(int i, int j, int component) const {
    return changes_ + component * tiling_.change_plane() + j * tiling_.change_pitch + i;
  }

 private:
  static constexpr int kVelocity = kComponents;
  static constexpr int kPressure = kComponents + 2;
  /// Points that a thread asks for before it waits for the first: enough for a full tile.
  static constexpr int kBatch = 7;

  template <class Locate>
  __device__ __forceinline__ void load_records(const T* field, Locate source_of) const {
    for (int first = threadIdx.x; first < tiling_.records; first += kBatch * kTileThreads) {
      decltype(source_of(0, 0)) sources[kBatch];
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        const int index = min(first + k * kTileThreads, tiling_.records - 1);
        const int j = tiling_.pitch.quotient(index);
        sources[k] = source_of(index - j * tiling_.pitch.value, j);
      }
      State<T> states[kBatch];
#pragma unroll
      for (int k = 0; k < kBatch; ++k) states[k] = read(field, grid_.points(), sources[k]);
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        const int index = first + k * kTileThreads;
        const Primitives<T> flow = primitives(states[k]);
        if (index >= tiling_.records) continue;
        T* record = records_ + kRecordValues * index;
#pragma unroll
        for (int c = 0; c < kComponents; ++c) record[c] = states[k][c];
        record[kVelocity] = flow.velocity[0];
        record[kVelocity + 1] = flow.velocity[1];
        record[kPressure] = flow.pressure;
      }
    }
  }

  const Grid& grid_;
  const Tiling& tiling_;
  int left_;
  int bottom_;
  T* records_;
  T* changes_;
};

/// Stage k reads `alphas[k]`. The first two hand it on, and the last gathers the next step's.
template <class T>
__global__ void __launch_bounds__(kTileThreads, kResidentTiles * sizeof(double) / sizeof(T))
    fused_stage(Scheme<T> scheme, Tiling tiling, Stage<T> stage, T* alphas) {
  extern __shared__ double shared[];
  const Tile<T> tile(scheme.grid, tiling, reinterpret_cast<T*>(shared));
  const std::size_t points = scheme.grid.points();
  const bool last = stage.index == kStages - 1;
  const T alpha = alphas[stage.index];

  // The first stage gives its input the whole weight, so any `starts` will do.
  State<T> starts[kPointsPerThread] = {};
  if (stage.index > 0) {
    tile.for_own_points([&](int k, int, int, std::size_t offset) {
      starts[k] = read(stage.start, points, offset);
    });
  }
  tile.load(stage.input);
  if (tiling.axes[0].runs == 0) tile.clear_changes();
  __syncthreads();
  tile.template sweep<0>(alpha, scheme.gain[0]);
  __syncthreads();
  tile.template sweep<1>(alpha, scheme.gain[1]);
  __syncthreads();

  T fastest = 0;
  tile.for_own_points([&](int k, int i, int j, std::size_t offset) {
    State<T> result;
#pragma unroll
    for (int c = 0; c < kComponents; ++c) {
      result[c] = stage_result(stage.index, starts[k][c], tile.record_at(i, j)[c],
                               *tile.change_at(i, j, c));
      stage.output[c * points + offset] = result[c];
    }
    if (last) fastest = max(fastest, wave_speed(result));
  });
  if (last) {
    raise_to_warp_maximum(alphas, fastest);
  } else if (blockIdx.x == 0 && threadIdx.x == 0) {
    alphas[stage.index + 1] = alpha;
    if (stage.index > 0) alphas[0] = 0;
  }
}

}  // namespace kerf::weno
