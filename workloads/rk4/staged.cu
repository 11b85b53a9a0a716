// Slow on purpose: the step as an array library runs it. Each operation is a kernel, and the host
// waits for a norm after every step.

#include <cmath>
#include <kerf/range.hpp>
#include <stdexcept>

#include "workloads/rk4/device_ensemble.cuh"

namespace kerf::rk4 {

/// The states are not carried here, so each slope is brought back to their units, with its drift.
template <class T>
__global__ void slopes(Vectors<T> k, Vectors<T> u, const T* rho) {
  const auto i = thread_index();
  if (i < u.count) k.set(i, from_carried(slope(to_carried(u.get(i), rho[i])), -rho[i]));
}

template <class T>
__global__ void stage_states(Vectors<T> stage, Vectors<T> u, Vectors<T> k, Weight<T> time) {
  const auto i = thread_index();
  if (i < u.count) stage.set(i, follow(u.get(i), k.get(i), time));
}

template <class T>
__global__ void sum_stages(Vectors<T> u, Vectors<T> k1, Vectors<T> k2, Vectors<T> k3, Vectors<T> k4,
                           Weight<T> sixth) {
  const auto i = thread_index();
  if (i < u.count) u.set(i, combine(u.get(i), k1.get(i), k2.get(i), k3.get(i), k4.get(i), sixth));
}

template <class T>
__global__ void squared_norm(T* total, Vectors<T> u) {
  const auto i = thread_index();
  const auto v = i < u.count ? u.get(i) : Vector<T>{};
  T sum = v.x * v.x + v.y * v.y + v.z * v.z;
  for (int lanes = warpSize / 2; lanes > 0; lanes /= 2) sum += __shfl_down_sync(~0U, sum, lanes);
  if (threadIdx.x % warpSize == 0) atomicAdd(total, sum);
}

namespace {

template <class T>
class Staged final : public DeviceEnsemble<T> {
 public:
  Staged(const Sweep& sweep, cudaStream_t stream) : DeviceEnsemble<T>(sweep, stream), norm_(1) {
    stage_ = DeviceBuffer<T>(states_.size());
    for (auto& k : k_) k = DeviceBuffer<T>(states_.size());
  }

  void advance(std::int64_t steps) override {
    const Weights<T> dt(this->sweep_.dt);
    const Weight<T> stage_times[] = {dt.half, dt.half, dt.full};
    const auto u = view(states_);
    for (std::int64_t done = 0; done < steps; ++done) {
      const Range range("step");
      for_each(slopes<T>, view(k_[0]), u, rho_.data());
      for (int s = 0; s < 3; ++s) {
        for_each(stage_states<T>, view(stage_), u, view(k_[s]), stage_times[s]);
        for_each(slopes<T>, view(k_[s + 1]), view(stage_), rho_.data());
      }
      for_each(sum_stages<T>, u, view(k_[0]), view(k_[1]), view(k_[2]), view(k_[3]), dt.sixth);
      if (!std::isfinite(norm())) throw std::overflow_error("the states overflow: lower dt");
    }
  }

 private:
  using Base = DeviceEnsemble<T>;
  using Base::for_each;
  using Base::rho_;
  using Base::states_;
  using Base::stream_;
  using Base::view;

  T norm() {
    const Range range("norm");
    check(cudaMemsetAsync(norm_.data(), 0, norm_.bytes(), stream_), "clear the norm");
    for_each(squared_norm<T>, norm_.data(), view(states_));
    T squared{};
    copy_async(&squared, norm_.data(), 1, stream_);
    synchronize(stream_);
    return std::sqrt(squared);
  }

  DeviceBuffer<T> k_[4];
  DeviceBuffer<T> stage_;
  DeviceBuffer<T> norm_;
};

}  // namespace

template <class T>
std::unique_ptr<Ensemble<T>> make_staged(const Sweep& sweep, cudaStream_t stream) {
  return std::make_unique<Staged<T>>(sweep, stream);
}
template std::unique_ptr<Ensemble<float>> make_staged(const Sweep&, cudaStream_t);
template std::unique_ptr<Ensemble<double>> make_staged(const Sweep&, cudaStream_t);

}  // namespace kerf::rk4
