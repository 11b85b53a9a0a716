#include <algorithm>

#include "workloads/rk4/ensemble.hpp"

namespace kerf::rk4 {
namespace {

// Several vectors of trajectories advance together, to hide the latency of each step.
constexpr std::size_t batch_size = 64;

template <class T>
KERF_VECTOR_CLONES void advance_batch(Vectors<T> states, const T* rho, std::size_t first,
                                      std::size_t count, Weights<T> dt, std::int64_t steps) {
  alignas(64) T values[3 * batch_size];
  const Vectors<T> batch{values, batch_size};
  rho += first;
  for (std::size_t i = 0; i < count; ++i) batch.set(i, to_carried(states.get(first + i), rho[i]));
  for (std::int64_t done = 0; done < steps; ++done) {
    for (std::size_t i = 0; i < count; ++i) batch.set(i, step(batch.get(i), rho[i], dt));
  }
  for (std::size_t i = 0; i < count; ++i) states.set(first + i, from_carried(batch.get(i), rho[i]));
}

template <class T>
class Cpu final : public Ensemble<T> {
 public:
  explicit Cpu(const Sweep& sweep) : sweep_(sweep), states_(3 * sweep.count), rho_(sweep.count) {}

  void reset() override {
    for (std::size_t i = 0; i < sweep_.count; ++i) restart(sweep_, i, view(), rho_.data());
  }

  void advance(std::int64_t steps) override {
    const Weights<T> dt(sweep_.dt);
#pragma omp parallel for schedule(guided) if (sweep_.count > batch_size)
    for (std::size_t first = 0; first < sweep_.count; first += batch_size) {
      const auto count = std::min(batch_size, sweep_.count - first);
      advance_batch(view(), rho_.data(), first, count, dt, steps);
    }
  }

  [[nodiscard]] std::vector<T> states() const override { return states_; }

 private:
  Vectors<T> view() { return {states_.data(), sweep_.count}; }

  Sweep sweep_;
  std::vector<T> states_;
  std::vector<T> rho_;
};

}  // namespace

template <class T>
std::unique_ptr<Ensemble<T>> make_cpu(const Sweep& sweep, CUstream_st* /*unused*/) {
  return std::make_unique<Cpu<T>>(sweep);
}
template std::unique_ptr<Ensemble<float>> make_cpu(const Sweep&, CUstream_st*);
template std::unique_ptr<Ensemble<double>> make_cpu(const Sweep&, CUstream_st*);

}  // namespace kerf::rk4
