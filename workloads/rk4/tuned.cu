#include "workloads/rk4/device_ensemble.cuh"

namespace kerf::rk4 {

template <class T, int PerThread>
__global__ void integrate(Vectors<T> states, const T* rhos, Weights<T> dt, int steps) {
  const auto first = thread_index() * PerThread;
  if (first >= states.count) return;
  Vector<T> u[PerThread];
  T rho[PerThread];
  for (int k = 0; k < PerThread; ++k) {
    const auto i = min(first + k, states.count - 1);
    rho[k] = rhos[i];
    u[k] = shift_z(states.get(i), -rho[k]);
  }
  // In FP32 the loop's own instructions take issue slots from the arithmetic.
#pragma unroll 8
  for (int done = 0; done < steps; ++done) {
    for (int k = 0; k < PerThread; ++k) u[k] = step(u[k], rho[k], dt);
  }
  for (int k = 0; k < PerThread; ++k) {
    if (first + k < states.count) states.set(first + k, shift_z(u[k], rho[k]));
  }
}

namespace {

template <class T>
class Tuned final : public DeviceEnsemble<T> {
 public:
  Tuned(const Sweep& sweep, cudaStream_t stream)
      : DeviceEnsemble<T>(sweep, stream),
        fills_device_(blocks(most_per_thread) >= resident_blocks(integrate<T, 1>, this->threads)) {}

  void advance(std::int64_t steps) override {
    launch(fills_device_ ? integrate<T, most_per_thread> : integrate<T, 1>,
           {blocks(fills_device_ ? most_per_thread : 1), this->threads, this->stream_},
           this->view(this->states_), this->rho_.data(), Weights<T>(this->sweep_.dt),
           static_cast<int>(steps));
  }

 private:
  // FP32 is bound by the register banks, and a second trajectory lets the compiler order the
  // instructions around their conflicts. A sweep that leaves the device part empty needs threads.
  static constexpr int most_per_thread = sizeof(T) == sizeof(float) ? 2 : 1;

  unsigned blocks(int per_thread) const {
    return blocks_for(this->sweep_.count, per_thread * this->threads);
  }

  bool fills_device_;
};

}  // namespace

template <class T>
std::unique_ptr<Ensemble<T>> make_tuned(const Sweep& sweep, cudaStream_t stream) {
  return std::make_unique<Tuned<T>>(sweep, stream);
}
template std::unique_ptr<Ensemble<float>> make_tuned(const Sweep&, cudaStream_t);
template std::unique_ptr<Ensemble<double>> make_tuned(const Sweep&, cudaStream_t);

}  // namespace kerf::rk4
