#include "workloads/weno/dynamic/children.cuh"

namespace kerf::weno {

template <class T>
__global__ void component_child(PaddedSweep<T> sweep, std::size_t point) {
  sweep.compute(point, threadIdx.x);
}

template <class T>
__global__ void point_parent(PaddedSweep<T> sweep, std::size_t first, unsigned count,
                             cudaError_t* failure) {
  if (thread_index() >= count) return;
  component_child<<<1, kComponents>>>(sweep, first + thread_index());
  // The host hears nothing of a launch that fails here.
  const cudaError_t status = cudaGetLastError();
  if (status != cudaSuccess) *failure = status;
}

template <class T>
void launch_parents(const PaddedSweep<T>& sweep, std::size_t first, unsigned count,
                    cudaError_t* failure, cudaStream_t stream) {
  launch(point_parent<T>, thread_for_each(count, stream), sweep, first, count, failure);
}

template void launch_parents(const PaddedSweep<float>&, std::size_t, unsigned, cudaError_t*,
                             cudaStream_t);
template void launch_parents(const PaddedSweep<double>&, std::size_t, unsigned, cudaError_t*,
                             cudaStream_t);

}  // namespace kerf::weno
