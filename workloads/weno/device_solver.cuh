#pragma once

#include <kerf/cuda.hpp>

#include "workloads/weno/solver.hpp"

namespace kerf::weno {

/// Raises `*fastest` to the largest `speed` in this warp, all of whose lanes must call.
template <class T>
__device__ __forceinline__ void raise_to_warp_maximum(T* fastest, T speed) {
  for (int lanes = 16; lanes > 0; lanes /= 2)
    speed = max(speed, __shfl_xor_sync(~0U, speed, lanes));
  if (threadIdx.x % 32 != 0) return;
  // Floating-point numbers that are not negative sort as their bits do.
  if constexpr (sizeof(T) == sizeof(int)) {
    atomicMax(reinterpret_cast<int*>(fastest), __float_as_int(speed));
  } else {
    atomicMax(reinterpret_cast<long long*>(fastest), __double_as_longlong(speed));
  }
}

/// What the variants that keep the state on the device have in common.
template <class T>
class DeviceSolver : public Solver<T> {
 public:
  DeviceSolver(const Setup& setup, cudaStream_t stream);

  void reset() final;
  void read_field(int stage, std::size_t first, std::span<T> values) const final;

 protected:
  /// Queues the search for the solution's largest wave speed, which lands in `*alpha`.
  void find_alpha(T* alpha) const;
  [[nodiscard]] Stage<T> stage(int index) const { return stage_of<T>(fields_, index); }

  const Scheme<T> scheme_;
  const std::int64_t steps_;
  const cudaStream_t stream_;

 private:
  unsigned search_blocks_;
  DeviceBuffer<T> initial_;
  std::array<DeviceBuffer<T>, kStages> fields_;
};

}  // namespace kerf::weno
