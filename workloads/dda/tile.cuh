#pragma once

#include "workloads/common/launch.cuh"
#include "workloads/dda/passes.hpp"

// The stages of a pass. The outermost one reads or writes the cropped array directly, so padding
// never exists in global memory, and stages hand on to one another through shared memory.

namespace kerf::dda {

template <class T>
__device__ __forceinline__ Complex<T>* shared_tile() {
  extern __shared__ Complex<double> shared_values[];
  return reinterpret_cast<Complex<T>*>(shared_values);
}

/// The place of one butterfly in a tile.
struct Task {
  bool active;
  /// Among those of its column.
  unsigned butterfly;
  /// The tile's own name for the line that holds the column.
  unsigned line;
  /// Of the column's first point: in shared memory, within its slab, and along the axis.
  unsigned shared;
  unsigned offset;
  unsigned position;
};

/// Reads points `pitch` apart from `offset` on. Those from `size` on are padding.
template <int R, class T>
__device__ __forceinline__ void load_padded(Complex<T> (&v)[R], const Complex<T>* slab,
                                            unsigned offset, unsigned pitch, unsigned size,
                                            bool pruned) {
  const auto load = [&](auto k) {
    if (offset + k * pitch < size) v[k] = slab[offset + k * pitch];
  };
  unrolled<R>([&](auto k) { v[k] = {}; });
  unrolled<(R + 1) / 2>(load);
  if (!pruned) unrolled<R, (R + 1) / 2>(load);
}

/// The reverse of `load_padded`. It writes zero within `margin` of both ends.
template <int R, class T>
__device__ __forceinline__ void store_cropped(const Complex<T> (&v)[R], Complex<T>* slab,
                                              unsigned offset, unsigned pitch, unsigned size,
                                              bool pruned, unsigned margin) {
  const auto store = [&](auto k) {
    const unsigned at = offset + k * pitch;
    const bool empty = at < margin || at + margin >= size;
    if (at < size) slab[at] = margin != 0 && empty ? Complex<T>{} : v[k];
  };
  unrolled<(R + 1) / 2>(store);
  if (!pruned) unrolled<R, (R + 1) / 2>(store);
}

template <Direction D, int R, class T, class Tile>
__device__ __forceinline__ void run_stage(const Tile& tile, const PassData<T>& data, int index) {
  constexpr bool forward = D == Direction::forward;
  const auto& pass = tile.pass;
  const TileStages::Stage stage = pass.stages.at[index];
  const bool outermost = index == 0;
  const bool at_spectrum = Tile::stores_spectrum && index == pass.stages.count - 1;
  const unsigned shared_pitch = stage.stride * tile.shared_pitch();
  const unsigned global_pitch = stage.stride * tile.global_pitch();

  for (unsigned item = threadIdx.x; item < stage.butterflies * tile.columns(); item += blockDim.x) {
    const Task task = tile.task(item, stage, outermost);
    if (!task.active) continue;
    const unsigned group = stage.by_stride.divide(task.butterfly);
    const unsigned place = task.butterfly - group * stage.stride;
    const unsigned point = group * stage.stride * R + place;
    Complex<T>* shared = shared_tile<T>() + (task.shared + point * tile.shared_pitch());
    const unsigned offset = task.offset + point * tile.global_pitch();

    Complex<T> v[R];
    if (forward && outermost) {
      load_padded(v, data.in + tile.cropped_start(task), offset, global_pitch, pass.cropped_size,
                  pass.pruned);
    } else if (!forward && at_spectrum) {
      const Complex<T>* slab = data.in + tile.spectrum_start();
      unrolled<R>([&](auto k) { v[k] = slab[offset + k * global_pitch]; });
    } else {
      unrolled<R>([&](auto k) { v[k] = shared[k * shared_pitch]; });
    }

    butterfly<D>(v, data.twiddles + (stage.twiddles + place * tile.step() + task.position),
                 stage.stride * tile.step());

    if (!forward && outermost) {
      store_cropped(v, data.out + tile.cropped_start(task), offset, global_pitch, pass.cropped_size,
                    pass.pruned, tile.margin());
    } else if (forward && at_spectrum) {
      Complex<T>* slab = data.out + tile.spectrum_start();
      unrolled<R>([&](auto k) { slab[offset + k * global_pitch] = v[k]; });
    } else {
      unrolled<R>([&](auto k) { shared[k * shared_pitch] = v[k]; });
    }
  }
}

/// The radices are chosen at run time, so one kernel serves every length.
template <Direction D, class T, class Tile>
__device__ __forceinline__ void run_stages(const Tile& tile, const PassData<T>& data) {
  const int count = tile.pass.stages.count;
#pragma unroll 1
  for (int i = 0; i < count; ++i) {
    if (i > 0) __syncthreads();
    const int index = D == Direction::forward ? i : count - 1 - i;
    GpuRadices::dispatch(tile.pass.stages.at[index].radix, [&](auto radix) {
      run_stage<D, decltype(radix)::value>(tile, data, index);
    });
  }
}

template <class... Params, class... Args>
void launch_tiles(void (*kernel)(Params...), const TileLaunch& shape, cudaStream_t stream,
                  const Args&... args) {
  if (shape.shared_bytes > guaranteed_shared_bytes) {
    // The device's limit, not this pass's need: passes of several sizes share a kernel in one
    // graph.
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)),
          "reserve shared memory");
  }
  launch(kernel, {shape.blocks, shape.threads, stream, shape.shared_bytes}, args...);
}

}  // namespace kerf::dda
