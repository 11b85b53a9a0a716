// A stand-alone solver that knows nothing of kerf: the heat equation on a periodic square.
// nvcc -DREAL=float heat.cu -o heat_sp; nvcc -DREAL=double heat.cu -o heat_dp

#include <chrono>
#include <cmath>
#include <cstdio>
#include <vector>

constexpr int kSide = 4096;
constexpr int kSteps = 500;

__global__ void step(const REAL* u, REAL* next) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y;
  const auto at = [&](int i, int j) {
    return u[(j + kSide) % kSide * kSide + (i + kSide) % kSide];
  };
  const REAL around = at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1);
  next[y * kSide + x] = at(x, y) + REAL(0.2) * (around - 4 * at(x, y));
}

int main() {
  std::vector<REAL> field(kSide * kSide);
  for (int i = 0; i < kSide * kSide; ++i) field[i] = 1 + (i % kSide / 64 + i / kSide / 64) % 2;
  const std::size_t bytes = field.size() * sizeof(REAL);
  REAL* u = nullptr;
  REAL* next = nullptr;
  cudaMalloc(&u, bytes);
  cudaMalloc(&next, bytes);
  cudaMemcpy(u, field.data(), bytes, cudaMemcpyHostToDevice);

  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < kSteps; ++i) {
    step<<<dim3(kSide / 256, kSide), 256>>>(u, next);
    std::swap(u, next);
  }
  cudaDeviceSynchronize();
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;

  cudaMemcpy(field.data(), u, bytes, cudaMemcpyDeviceToHost);
  if (const auto error = cudaGetLastError(); error != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return 1;
  }
  std::FILE* file = std::fopen("field.txt", "w");
  std::fprintf(file, "temperature on the diagonal\n");
  for (int i = 0; i < kSide; ++i) std::fprintf(file, "%.17g\n", double{field[i * kSide + i]});
  std::fclose(file);
  std::printf("%d steps took %.3f ms\n", kSteps, taken.count());
}
