// The GPU's side of frames.f90.

#include <cuda_runtime.h>

__global__ void relax(float* field) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  field[i] = 0.5F * field[i] + 1;
}

/// Takes some steps, and gives the field in pinned memory.
extern "C" float* advance(int cells) {
  static float* field = nullptr;
  static float* frame = nullptr;
  const std::size_t bytes = cells * sizeof(float);
  if (field == nullptr) {
    cudaMallocHost(&frame, bytes);
    cudaMalloc(&field, bytes);
    cudaMemset(field, 0, bytes);
  }
  for (int step = 0; step < 100; ++step) relax<<<cells / 256, 256>>>(field);
  cudaMemcpy(frame, field, bytes, cudaMemcpyDeviceToHost);
  return frame;
}
