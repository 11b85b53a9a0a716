#include "workloads/rk4/device_ensemble.cuh"

namespace kerf::rk4 {

template <class T>
__global__ void integrate(Vectors<T> states, const T* rhos, Weights<T> dt, int steps) {
  const auto i = thread_index();
  if (i >= states.count) return;
  const T rho = rhos[i];
  auto u = to_carried(states.get(i), rho);
  // In FP32 the loop's own instructions take issue slots from the arithmetic.
#pragma unroll 8
  for (int done = 0; done < steps; ++done) u = step(u, rho, dt);
  states.set(i, from_carried(u, rho));
}

namespace {

template <class T>
class Tuned final : public DeviceEnsemble<T> {
 public:
  using DeviceEnsemble<T>::DeviceEnsemble;

  void advance(std::int64_t steps) override {
    this->for_each(integrate<T>, this->view(this->states_), this->rho_.data(),
                   Weights<T>(this->sweep_.dt), static_cast<int>(steps));
  }
};

}  // namespace

template <class T>
std::unique_ptr<Ensemble<T>> make_tuned(const Sweep& sweep, cudaStream_t stream) {
  return std::make_unique<Tuned<T>>(sweep, stream);
}
template std::unique_ptr<Ensemble<float>> make_tuned(const Sweep&, cudaStream_t);
template std::unique_ptr<Ensemble<double>> make_tuned(const Sweep&, cudaStream_t);

}  // namespace kerf::rk4
