// A suite of one case, into which the build plants a slowdown for the gate to find and explain.

#include <cmath>
#include <kerf/bench.hpp>

namespace {

/// `spill` needs no code: it is compiled with too few registers for kChains.
enum class Plant { base, slower, spill, copy, sync };
constexpr Plant kPlant = Plant::PLANT;

constexpr int kChains = 48;
constexpr int kThreads = 256;
/// Over 100 us on an H100.
constexpr int kSteps = kPlant == Plant::slower ? 1122 : 1100;
constexpr std::size_t kCopiedFloats = std::size_t{8} << 20;

__device__ float relax(float rate, int steps) {
  float chains[kChains];
  for (int c = 0; c < kChains; ++c) chains[c] = rate * static_cast<float>(c);
  for (int step = 0; step < steps; ++step) {
    for (float& chain : chains) chain = fmaf(chain, rate, 1.0F);
  }
  float sum = 0;
  for (const float chain : chains) sum += chain;
  return sum;
}

__global__ void relax_all(float* out, float rate, int steps) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = relax(rate + 1e-6F * threadIdx.x, steps);
}

template <class T>
void run(kerf::Case& c) {
  const int blocks = 2 * kerf::device_attribute(cudaDevAttrMultiProcessorCount);
  const kerf::DeviceBuffer<T> out(blocks * kThreads);
  const kerf::DeviceBuffer<T> spare(2 * kCopiedFloats);
  c.measure([&] {
    relax_all<<<blocks, kThreads, 0, c.stream()>>>(out.data(), 0.5F, kSteps);
    if (kPlant == Plant::sync) kerf::synchronize(c.stream());
    if (kPlant == Plant::copy) {
      kerf::copy_async(spare.data(), spare.data() + kCopiedFloats, kCopiedFloats, c.stream());
    }
    relax_all<<<blocks, kThreads, 0, c.stream()>>>(out.data(), 0.5F, kSteps);
  });
  // Each chain settles at 1 / (1 - rate).
  if (c.checking()) c.check(std::vector{out.to_host().front()}, std::vector{2.0 * kChains}, 1e-4);
}

}  // namespace

int main(int argc, char** argv) {
  kerf::Registry registry;
  registry.add("relax").variant<float>({.name = "gpu"}, [&]<class T>(kerf::Case& c) { run<T>(c); });
  return kerf::run_suite(registry, argc, argv);
}
