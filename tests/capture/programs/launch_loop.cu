// Prints the host's time for one launch of an empty kernel, in ns: the median of nine rounds.
// With "chatty", each launch comes with the cheap queries that frameworks make around theirs.

#include <cuda_runtime.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <string_view>

__global__ void nothing() {}

namespace {

constexpr int kLaunchesPerRound = 20'000;

double time_round_ns(cudaStream_t stream, bool chatty) {
  const auto start = std::chrono::steady_clock::now();
  for (int launch = 0; launch < kLaunchesPerRound; ++launch) {
    if (chatty) {
      int device = 0;
      cudaStreamCaptureStatus capture{};
      cudaGetDevice(&device);
      cudaStreamIsCapturing(stream, &capture);
      cudaPeekAtLastError();
    }
    nothing<<<1, 1, 0, stream>>>();
  }
  cudaStreamSynchronize(stream);
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int argc, char** argv) {
  const bool chatty = argc > 1 && std::string_view(argv[1]) == "chatty";
  cudaStream_t stream{};
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  std::array<double, 9> rounds_ns{};
  for (double& round_ns : rounds_ns) round_ns = time_round_ns(stream, chatty);
  if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return 1;
  }
  std::sort(rounds_ns.begin(), rounds_ns.end());
  std::printf("median %.0f ns a launch\n", rounds_ns[rounds_ns.size() / 2] / kLaunchesPerRound);
}
