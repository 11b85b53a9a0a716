#pragma once

#include <cstddef>
#include <kerf/cuda.hpp>

namespace kerf {

struct LaunchShape {
  dim3 blocks;
  dim3 threads;
  cudaStream_t stream = nullptr;
  std::size_t shared_bytes = 0;
};

inline constexpr unsigned usual_threads = 256;

inline LaunchShape thread_for_each(std::size_t count, cudaStream_t stream) {
  return {blocks_for(count, usual_threads), usual_threads, stream};
}

/// Queues `kernel`, and throws CudaError if that fails.
template <class... Params, class... Args>
void launch(void (*kernel)(Params...), const LaunchShape& shape, const Args&... args) {
  kernel<<<shape.blocks, shape.threads, shape.shared_bytes, shape.stream>>>(args...);
  check(cudaGetLastError(), "launch a kernel");
}

/// How many blocks of `kernel` the device runs at once.
template <class... Params>
unsigned resident_blocks(void (*kernel)(Params...), unsigned threads,
                         std::size_t shared_bytes = 0) {
  int per_sm = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, kernel, static_cast<int>(threads),
                                                      shared_bytes),
        "find a kernel's occupancy");
  return static_cast<unsigned>(per_sm * device_attribute(cudaDevAttrMultiProcessorCount));
}

/// In a grid of one dimension.
__device__ __forceinline__ std::size_t thread_index() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

}  // namespace kerf
