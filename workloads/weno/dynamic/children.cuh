#pragma once

#include "workloads/weno/point.cuh"

namespace kerf::weno {

/// Launches a thread for each of `count` points from `first`, which launches a child grid with a
/// thread for each component. A thread whose child fails to launch leaves the error in `failure`.
template <class T>
void launch_parents(const PaddedSweep<T>& sweep, std::size_t first, unsigned count,
                    cudaError_t* failure, cudaStream_t stream);

}  // namespace kerf::weno
