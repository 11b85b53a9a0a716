// A Google Benchmark file that knows nothing of kerf. Its times are made up, and so exact.

#include <benchmark/benchmark.h>

namespace {

void BM_Fixed(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    state.SetIterationTime(static_cast<double>(state.range(0)) * 1e-3);
  }
  state.SetBytesProcessed(state.iterations() * 1000);
}
BENCHMARK(BM_Fixed)
    ->Name("fixed<a+b>")
    ->Arg(1)
    ->Arg(10)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);

void BM_Broken(benchmark::State& state) { state.SkipWithError("no input"); }
BENCHMARK(BM_Broken);

}  // namespace

BENCHMARK_MAIN();
