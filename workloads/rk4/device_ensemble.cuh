#pragma once

#include <kerf/cuda.hpp>

#include "workloads/common/launch.cuh"
#include "workloads/rk4/ensemble.hpp"

namespace kerf::rk4 {

template <class T>
__global__ void restart_all(Sweep sweep, Vectors<T> states, T* rho) {
  const auto i = thread_index();
  if (i < sweep.count) restart(sweep, i, states, rho);
}

/// The storage that the GPU variants share.
template <class T>
class DeviceEnsemble : public Ensemble<T> {
 public:
  DeviceEnsemble(const Sweep& sweep, cudaStream_t stream)
      : sweep_(sweep), stream_(stream), states_(3 * sweep.count), rho_(sweep.count) {}

  void reset() override { for_each(restart_all<T>, sweep_, view(states_), rho_.data()); }
  [[nodiscard]] std::vector<T> states() const override { return states_.to_host(); }

 protected:
  static constexpr unsigned threads = 128;

  /// Launches a thread for each trajectory.
  template <class Kernel, class... Args>
  void for_each(Kernel kernel, Args... args) const {
    launch(kernel, {blocks_for(sweep_.count, threads), threads, stream_}, args...);
  }
  Vectors<T> view(const DeviceBuffer<T>& buffer) const { return {buffer.data(), sweep_.count}; }

  Sweep sweep_;
  cudaStream_t stream_;
  DeviceBuffer<T> states_;
  DeviceBuffer<T> rho_;
};

}  // namespace kerf::rk4
