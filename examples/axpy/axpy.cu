#include <kerf/bench.hpp>

template <class T>
__global__ void axpy(T a, const T* x, T* y, std::size_t n) {
  const std::size_t i = blockIdx.x * std::size_t{blockDim.x} + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

int main(int argc, char** argv) {
  kerf::Registry suite;
  auto& workload = suite.add("axpy").integer("n", {1 << 20, 1 << 24});
  workload.variant({.name = "plain"}, []<class T>(kerf::Case& c) {
    const std::size_t n = c.integer("n");
    const kerf::DeviceBuffer<T> x(n, [](std::size_t i) { return std::sin(i); }), y(n, 1);
    c.work({.flops = 2.0 * n, .bytes = 3.0 * n * sizeof(T)});
    c.measure([&] {
      axpy<T><<<kerf::blocks_for(n, 256), 256, 0, c.stream()>>>(2, x.data(), y.data(), n);
    });
    c.check(
        y, [](std::size_t i) { return 1 + 2 * std::sin(i); }, 1e-6);
  });
  return kerf::run_suite(suite, argc, argv);
}
