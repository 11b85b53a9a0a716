#include "workloads/dda/tile.cuh"

namespace kerf::dda {
namespace {

/// So many blocks of `max_tile_threads` leave a thread the registers for the largest butterfly.
template <class T>
constexpr int resident_tiles = sizeof(T) == 8 ? 2 : 4;

/// Neighbouring columns of one slab. A thread keeps to one column and its neighbours take the next
/// ones, so every access, global or shared, is contiguous.
struct ColumnTile {
  static constexpr bool stores_spectrum = true;

  const StridedPass& pass;
  unsigned slab;
  unsigned lane;
  unsigned column;
  unsigned position = 0;
  unsigned empty_values = 0;

  __device__ ColumnTile(const StridedPass& strided, const unsigned* margins)
      : pass(strided),
        slab(blockIdx.x / pass.tiles_per_slab),
        lane(threadIdx.x & (columns() - 1)),
        column(((blockIdx.x - slab * pass.tiles_per_slab) << pass.tile_shift) + lane) {
    if (step() > 1) position = column / pass.inner;
    if (margins != nullptr && column < pass.width) {
      empty_values = margins[column - position * pass.inner] * pass.inner;
    }
  }

  __device__ unsigned columns() const { return 1U << pass.tile_shift; }
  __device__ unsigned step() const { return pass.stages.step; }
  __device__ unsigned shared_pitch() const { return columns(); }
  __device__ unsigned global_pitch() const { return pass.width; }
  __device__ unsigned margin() const { return empty_values; }

  __device__ Task task(unsigned item, const TileStages::Stage& /*stage*/,
                       bool /*outermost*/) const {
    return {column < pass.width, item >> pass.tile_shift, 0, lane, column, position};
  }
  __device__ std::size_t cropped_start(const Task& /*task*/) const {
    return static_cast<std::size_t>(slab) * pass.cropped_size;
  }
  __device__ std::size_t spectrum_start() const {
    return static_cast<std::size_t>(slab) * (pass.stages.points * pass.width);
  }
};

template <class T>
__global__ void __launch_bounds__(max_tile_threads, resident_tiles<T>)
    pad_and_transform(const StridedPass pass, const PassData<T> data) {
  run_stages<Direction::forward>(ColumnTile(pass, nullptr), data);
}

template <class T>
__global__ void __launch_bounds__(max_tile_threads, resident_tiles<T>)
    invert_and_crop(const StridedPass pass, const PassData<T> data, const unsigned* margins) {
  run_stages<Direction::inverse>(ColumnTile(pass, margins), data);
}

}  // namespace

template <class T>
void launch_forward(const StridedPass& pass, const PassData<T>& data, cudaStream_t stream) {
  launch_tiles(pad_and_transform<T>, pass.shape, stream, pass, data);
}

template <class T>
void launch_inverse(const StridedPass& pass, const PassData<T>& data, const unsigned* margins,
                    cudaStream_t stream) {
  launch_tiles(invert_and_crop<T>, pass.shape, stream, pass, data, margins);
}

template void launch_forward(const StridedPass&, const PassData<float>&, cudaStream_t);
template void launch_forward(const StridedPass&, const PassData<double>&, cudaStream_t);
template void launch_inverse(const StridedPass&, const PassData<float>&, const unsigned*,
                             cudaStream_t);
template void launch_inverse(const StridedPass&, const PassData<double>&, const unsigned*,
                             cudaStream_t);

}  // namespace kerf::dda
