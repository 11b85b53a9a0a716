// An axis of types: copies 256 MiB as values of each size.

#include <kerf/bench.hpp>

template <class T>
__global__ void copy(const T* from, T* to, std::size_t n) {
  const unsigned stride = gridDim.x * blockDim.x;
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) to[i] = from[i];
}

int main(int argc, char** argv) {
  kerf::Registry suite;
  suite.add("copy").variant<std::int8_t, std::int16_t, std::int32_t, std::int64_t, float, double>(
      {.name = "strided"}, []<class T>(kerf::Case& c) {
        const std::size_t n = (256 << 20) / sizeof(T);
        const kerf::DeviceBuffer<T> from(n, 0), to(n);
        c.work({.bytes = 2.0 * from.bytes(), .units = 1.0 * n});
        c.measure([&] { copy<<<256, 256, 0, c.stream()>>>(from.data(), to.data(), n); });
      });
  return kerf::run_suite(suite, argc, argv);
}
