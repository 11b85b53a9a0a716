#pragma once

#include <cuda_pipeline_primitives.h>

#include "workloads/weno/device_solver.cuh"
#include "workloads/weno/tiling.hpp"

// The `tuned` kernel: a whole stage in one pass over memory. A block loads a tile to shared
// memory. Each warp takes one component, and its threads walk runs of points along x and then y,
// carrying the last face and the stencil's differences from one point to the next in registers.

namespace kerf::weno {

// Places in a record, after the state.
inline constexpr int kVelocity = kComponents;
inline constexpr int kPressure = kComponents + 2;

/// One thread's walk along a line of records, for one component.
template <class T, int kAxis, bool kFolded>
class Walk {
 public:
  __device__ __forceinline__ Walk(const Tiling& tiling, const T* record, T* change, int component,
                                  T alpha, T gain)
      : tiling_(tiling),
        record_stride_(kRecordValues * (kAxis == 0 ? 1 : tiling.pitch.value)),
        change_stride_(kAxis == 0 ? 1 : tiling.change_pitch),
        record_(kFolded ? record : record - kGhosts * record_stride_),
        change_(change),
        component_(component),
        split_(component, kAxis, alpha),
        gain_(gain) {
#pragma unroll
    for (int k = 0; k < 2 * kGhosts; ++k) face_.push(next_flux());
    first_ = behind_ = face_.flux();
  }

  /// Passes `kPoints` points. Along x it sets their changes, and along y it adds to them.
  template <int kPoints>
  __device__ __forceinline__ void pass() {
    // The stores come last, because the compiler would not move a load above one.
    T changes[kPoints];
#pragma unroll
    for (int k = 0; k < kPoints; ++k) {
      face_.push(next_flux());
      const T ahead = face_.flux();
      changes[k] = change_to(ahead, k);
      behind_ = ahead;
    }
#pragma unroll
    for (int k = 0; k < kPoints; ++k) change_[k * change_stride_] = changes[k];
    change_ += kPoints * change_stride_;
  }

  /// Passes the last point of a whole periodic line, whose far face is the walk's first.
  __device__ __forceinline__ void close_ring() { *change_ = change_to(first_, 0); }

 private:
  __device__ __forceinline__ T change_to(T ahead, int point) const {
    const T change = gain_ * (ahead - behind_);
    return kAxis == 0 ? change : change + change_[point * change_stride_];
  }

  __device__ __forceinline__ Split<T> next_flux() {
    const T* record = record_;
    if constexpr (kFolded) {
      record += tiling_.sources[points_read_++] * record_stride_;
    } else {
      record_ += record_stride_;
    }
    return split_(record[component_], record[kVelocity + kAxis], record[kPressure]);
  }

  const Tiling& tiling_;
  int points_read_ = 0;
  int record_stride_;
  int change_stride_;
  const T* record_;
  T* change_;
  int component_;
  Splitter<T> split_;
  T gain_;
  FaceStencil<T> face_;
  T first_;
  T behind_;
};

/// A block's tile in shared memory.
template <class T, int kFoldedAxis>
class Tile {
 public:
  __device__ Tile(const Grid& grid, const Tiling& tiling, T* shared)
      : grid_(grid),
        tiling_(tiling),
        left_(blockIdx.x % tiles_across(tiling) * tiling.axes[0].points.value),
        bottom_(blockIdx.x / tiles_across(tiling) * tiling.axes[1].points.value),
        records_(shared),
        changes_(shared + kRecordValues * tiling.records) {}

  /// Starts to copy the states into the records, ghosts included. Asynchronous copies keep all of
  /// a thread's reads in flight without holding registers.
  __device__ __forceinline__ void request(const T* field) const {
    const auto copy_from = [&](const T* origin, auto offset_of) {
#pragma unroll 1
      for (int index = threadIdx.x; index < tiling_.records; index += kTileThreads) {
        const auto [column, row] = tiling_.pitch.place(index);
        const T* from = origin + offset_of(column, row);
        T* record = records_ + kRecordValues * index;
#pragma unroll
        for (int c = 0; c < kComponents; ++c, from += grid_.points()) {
          __pipeline_memcpy_async(record + c, from, sizeof(T));
        }
      }
    };
    const auto& [x, y] = tiling_.axes;
    const int left = left_ - x.ghosts;
    const int bottom = bottom_ - y.ghosts;
    const bool inside_x = kFoldedAxis == 0 || (left >= 0 && left + tiling_.pitch.value <= grid_.nx);
    if (inside_x && bottom >= 0 && bottom_ + y.points.value + y.ghosts <= grid_.ny) {
      // An odd pitch can be a column wider than a folded grid.
      copy_from(field + grid_.offset(left, bottom), [&](int i, int j) {
        return grid_.offset(kFoldedAxis == 0 ? min(i, grid_.nx - 1) : i, j);
      });
    } else {
      copy_from(field, [&](int column, int row) { return source_of(column, row).offset; });
    }
    __pipeline_commit();
  }

  /// Waits for the records that this thread requested, and fills in the rest of them.
  __device__ __forceinline__ void complete() const {
    __pipeline_wait_prior(0);
    if (grid_.boundary == Boundary::wall) reflect_ghosts();
#pragma unroll 1
    for (int first = threadIdx.x; first < tiling_.records; first += kBatch * kTileThreads) {
      T* records = records_ + kRecordValues * first;
      const auto exists = [&](int k) { return first + k * kTileThreads < tiling_.records; };
      Primitives<T> flows[kBatch];
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        flows[k] = primitives(read(records, 1, exists(k) ? k * kTileThreads * kRecordValues : 0));
      }
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        if (!exists(k)) break;
        T* record = records + k * kTileThreads * kRecordValues;
        record[kVelocity] = flows[k].velocity[0];
        record[kVelocity + 1] = flows[k].velocity[1];
        record[kPressure] = flows[k].pressure;
      }
    }
  }

  template <int kAxis>
  __device__ __forceinline__ void sweep(T alpha, T gain) const {
    const TileAxis& along = tiling_.axes[kAxis];
    const RowLength& lines = tiling_.axes[1 - kAxis].points;
    constexpr bool folded = kAxis == kFoldedAxis;
    const bool ring = folded && grid_.boundary == Boundary::periodic;
    const int component = threadIdx.x / kThreadsPerComponent;
    for (int run = threadIdx.x % kThreadsPerComponent; run < along.runs;
         run += kThreadsPerComponent) {
      const auto [line, run_in_line] = folded ? RowLength::Place{run, 0} : lines.place(run);
      const int first = run_in_line * along.run_length;
      const unsigned length =
          folded ? along.run_length - ring : min(along.run_length, along.points.value - first);
      const int i = kAxis == 0 ? first : line;
      const int j = kAxis == 0 ? line : first;
      Walk<T, kAxis, folded> walk(tiling_, record_at(i, j), change_at(i, j, component), component,
                                  alpha, gain);
#pragma unroll 1
      for (int k = length / kUnrolled; k > 0; --k) walk.template pass<kUnrolled>();
      const int rest = length % kUnrolled;
      if constexpr (folded) {
        // These points are much of a short line, and a loop would shift the stencil for each.
        static_assert(kUnrolled == 4);
        if (rest == 1) {
          walk.template pass<1>();
        } else if (rest == 2) {
          walk.template pass<2>();
        } else if (rest == 3) {
          walk.template pass<3>();
        }
        if (ring) walk.close_ring();
      } else {
#pragma unroll 1
        for (int k = rest; k > 0; --k) walk.template pass<1>();
      }
    }
  }

  /// Stands in for the sweep along x.
  __device__ void clear_changes() const {
#pragma unroll 1
    for (int k = threadIdx.x; k < kComponents * tiling_.change_plane(); k += kTileThreads) {
      changes_[k] = 0;
    }
  }

  /// Calls `visit(k, i, j, offset)` for the k-th of the points that this thread updates.
  template <class Visit>
  __device__ __forceinline__ void for_own_points(Visit visit) const {
    const RowLength& width = tiling_.axes[0].points;
    const int columns = grid_.nx - left_;
    const int rows = min(tiling_.axes[1].points.value, grid_.ny - bottom_);
#pragma unroll
    for (int k = 0; k < kPointsPerThread; ++k) {
      const auto [i, j] = width.place(threadIdx.x + k * kTileThreads);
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
  /// Enough to fill the pipelines. Whole runs, unrolled, would overflow the instruction cache.
  static constexpr int kUnrolled = 4;
  /// Records that a thread completes at once. In double, few warps are resident and a division is
  /// a long chain, so a full tile's share overlaps.
  static constexpr int kBatch = sizeof(T) == sizeof(double) ? 7 : 1;

  __device__ __forceinline__ static unsigned tiles_across(const Tiling& tiling) {
    return kFoldedAxis == 0 ? 1 : tiling.tiles_across;
  }

  __device__ __forceinline__ Source source_of(int column, int row) const {
    const auto& [x, y] = tiling_.axes;
    return locate(grid_, left_ - x.ghosts + column, bottom_ - y.ghosts + row);
  }

  __device__ __forceinline__ void reflect_ghosts() const {
#pragma unroll 1
    for (int index = threadIdx.x; index < tiling_.records; index += kTileThreads) {
      T* record = records_ + kRecordValues * index;
      const auto [column, row] = tiling_.pitch.place(index);
      const State<T> state = reflected(read(record, 1, 0), source_of(column, row));
      record[1] = state[1];
      record[2] = state[2];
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
template <class T, int kFoldedAxis>
__global__ void __launch_bounds__(kTileThreads, kResidentTiles * sizeof(double) / sizeof(T))
    fused_stage(Scheme<T> scheme, Tiling tiling, Stage<T> stage, T* alphas) {
  extern __shared__ double shared[];
  const Tile<T, kFoldedAxis> tile(scheme.grid, tiling, reinterpret_cast<T*>(shared));
  const std::size_t points = scheme.grid.points();
  const bool last = stage.index == kStages - 1;
  const T alpha = alphas[stage.index];

  tile.request(stage.input);
  // The first stage gives these no weight.
  State<T> starts[kPointsPerThread] = {};
  if (stage.index > 0) {
    tile.for_own_points([&](int k, int, int, std::size_t offset) {
      starts[k] = read(stage.start, points, offset);
    });
  }
  if (tiling.axes[0].runs == 0) tile.clear_changes();
  tile.complete();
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
