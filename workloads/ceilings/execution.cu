#include <vector>

#include "workloads/ceilings/probes.hpp"
#include "workloads/common/launch.cuh"

namespace kerf::ceilings {

constexpr int chains = 8;
constexpr int fmas_per_round = 512;

/// Each FMA adds one to its chain, so the result counts them.
template <class T>
__global__ void fma_chains(T* counts, T one, int rounds) {
  T chain[chains];
  for (int i = 0; i < chains; ++i) chain[i] = T(threadIdx.x + i);
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < fmas_per_round; ++i) chain[i % chains] = fma(chain[i % chains], one, T(1));
  }
  T count = 0;
  for (int i = 0; i < chains; ++i) count += chain[i] - T(threadIdx.x + i);
  counts[thread_index()] = count;
}

__global__ void empty() {}

template <class T>
void probe_arithmetic(Case& c) {
  constexpr unsigned threads = 256;
  // About two milliseconds on any device, which dwarfs the launch.
  const int slowdown =
      sizeof(T) == 4 ? 1 : device_attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio);
  const int rounds = 512 / slowdown;
  const unsigned blocks = resident_blocks(fma_chains<T>, threads);
  const DeviceBuffer<T> counts(std::size_t{blocks} * threads);
  const double fmas = static_cast<double>(rounds) * fmas_per_round;
  c.work({.flops = 2 * fmas * static_cast<double>(counts.size())});
  c.measure([&] {
    launch(fma_chains<T>, {blocks, threads, c.stream()}, counts.data(), T(1), rounds);
  });
  if (!c.checking()) return;
  c.check({max_error(counts.to_host(), std::vector(counts.size(), fmas)), 0,
           "FMAs that a thread missed"});
}
template void probe_arithmetic<float>(Case&);
template void probe_arithmetic<double>(Case&);

void probe_launches(Case& c) {
  constexpr int launches = 500;
  c.work({.units = launches, .unit = "launch"});
  c.measure([&] {
    for (int i = 0; i < launches; ++i) launch(empty, {1, 1, c.stream()});
  });
}

}  // namespace kerf::ceilings
