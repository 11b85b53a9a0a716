// A Google Benchmark file that knows nothing of kerf. Only its CMakeLists.txt does.

#include <benchmark/benchmark.h>

__global__ void scale(float* values, std::size_t n) {
  const std::size_t i = blockIdx.x * std::size_t{blockDim.x} + threadIdx.x;
  if (i < n) values[i] = 0.5F * values[i] + 1;
}

void BM_Scale(benchmark::State& state) {
  const std::size_t n = state.range(0);
  float* values = nullptr;
  if (cudaMalloc(&values, n * sizeof(float)) != cudaSuccess) {
    state.SkipWithError("cannot allocate device memory");
    return;
  }
  cudaMemset(values, 0, n * sizeof(float));
  for (auto _ : state) {
    scale<<<(n + 255) / 256, 256>>>(values, n);
    cudaDeviceSynchronize();
  }
  state.SetBytesProcessed(state.iterations() * 2 * n * sizeof(float));
  cudaFree(values);
}
BENCHMARK(BM_Scale)->Arg(1 << 20)->Arg(1 << 26)->UseRealTime();

BENCHMARK_MAIN();
