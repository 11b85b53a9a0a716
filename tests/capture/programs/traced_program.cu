// A program that knows nothing of kerf, for `kerf profile` to trace. Its argument picks what it
// does.

#include <cooperative_groups.h>
#include <cuda_profiler_api.h>
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

__global__ void empty() {}
__global__ void in_thread() {}
__global__ void in_graph() {}
__global__ void outside() {}
__global__ void nccl_stand_in() {}

__global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

__global__ void with_stack(int* data) {
  int table[200];
  for (int i = 0; i < 200; ++i) table[i] = data[i] + i;
  data[threadIdx.x] = table[data[threadIdx.x] % 200] % 2;
}

__global__ void with_shared(int* data) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

template <typename Real>
__global__ void axpy(const Real* x, Real* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] += Real{3} * x[i];
}

__global__ void add_one(int* total) { atomicAdd(total, 1); }

__global__ void add_one_together(int* total) {
  cooperative_groups::this_grid().sync();
  atomicAdd(total, 1);
}

void launch_parent(int* total);

namespace {

constexpr long long kMillisecondOfCycles = 1'700'000;

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(1);
}

template <typename T>
T* zeros(std::size_t count) {
  T* data = nullptr;
  check(cudaMalloc(&data, count * sizeof(T)));
  check(cudaMemset(data, 0, count * sizeof(T)));
  return data;
}

void pause_for(int milliseconds) {
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

void repeat(void (*kernel)(), int count) {
  for (int i = 0; i < count; ++i) kernel<<<1, 32>>>();
  check(cudaDeviceSynchronize());
}

void replay(int times, const std::function<void(cudaStream_t)>& launch) {
  cudaStream_t stream{};
  cudaGraph_t graph{};
  cudaGraphExec_t executable{};
  check(cudaStreamCreate(&stream));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  launch(stream);
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&executable, graph));
  for (int i = 0; i < times; ++i) check(cudaGraphLaunch(executable, stream));
  check(cudaStreamSynchronize(stream));
}

/// Prints what the runtime itself says of a kernel: name, registers, local bytes, blocks per SM.
template <typename Kernel>
void describe(const char* name, Kernel kernel, int threads, int shared_bytes) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel));
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes));
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, 0));
  std::printf("%s %d %zu %f\n", name, attributes.numRegs, attributes.localSizeBytes,
              1.0 * blocks * threads / device.maxThreadsPerMultiProcessor);
}

void known_work() {
  constexpr std::size_t kBytes = 1 << 20;
  nvtxRangePushA("work");
  int* data = zeros<int>(kBytes / sizeof(int));
  std::vector<char> pageable(kBytes);
  void* pinned = nullptr;
  check(cudaMallocHost(&pinned, kBytes));
  check(cudaMemcpy(data, pageable.data(), kBytes, cudaMemcpyHostToDevice));
  check(cudaMemcpy(pinned, data, kBytes / 2, cudaMemcpyDeviceToHost));
  check(cudaMemcpy(data, data + kBytes / 8, kBytes / 4, cudaMemcpyDeviceToDevice));
  constexpr int kSharedBytes = 40 << 10;
  with_stack<<<2, 128>>>(data);
  with_shared<<<dim3(3, 2), 64, kSharedBytes>>>(data);
  describe("with_stack", with_stack, 128, 0);
  describe("with_shared", with_shared, 64, kSharedBytes);
  nvtxRangePop();
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([] {
      const nvtxRangeId_t range = nvtxRangeStartA("worker");
      repeat(in_thread, 25);
      nvtxRangeEnd(range);
    });
  }
  for (auto& thread : threads) thread.join();
  replay(5, [](cudaStream_t stream) {
    for (int i = 0; i < 10; ++i) in_graph<<<1, 32, 0, stream>>>();
  });
  check(cudaFree(data));
  check(cudaDeviceReset());
}

void parts() {
  repeat(outside, 5);
  for (int i = 0; i < 2; ++i) {
    check(cudaProfilerStart());
    nvtxRangePushA("part");
    repeat(empty, 7);
    nvtxRangePop();
    check(cudaProfilerStop());
    repeat(outside, 5);
    pause_for(150);
  }
}

/// The range opens while the GPU still has some 200 ms of earlier work.
void backlog() {
  repeat(empty, 1);
  spin<<<1, 32>>>(200 * kMillisecondOfCycles);
  nvtxRangePushA("part");
  repeat(empty, 1);
  nvtxRangePop();
}

/// Keeps the GPU busy without a break, as a job is when its time runs out.
void killed() {
  for (int i = 0; i < 100'000; ++i) {
    spin<<<1, 32>>>(kMillisecondOfCycles / 5);
    if (i == 3000) std::raise(SIGKILL);
  }
}

void forks() {
  repeat(empty, 3);
  if (fork() == 0) std::exit(0);
  wait(nullptr);
  repeat(empty, 4);
}

/// Every kind of launch adds to one total, and a host thread writes pinned memory meanwhile.
/// Counting must disturb neither.
void counted() {
  constexpr int kCount = 1 << 26;
  const auto* x = zeros<double>(kCount);
  auto* y = zeros<double>(kCount);
  int* total = zeros<int>(1);
  int* data = zeros<int>(256);
  volatile long* tally = nullptr;
  check(cudaMallocHost(const_cast<long**>(&tally), sizeof(long)));
  *tally = 0;
  std::atomic<bool> done = false;
  long tallied = 0;
  std::thread host([&] {
    for (; !done; ++tallied) *tally = *tally + 1;
  });
  for (int i = 0; i < 5; ++i) {
    axpy<<<kCount / 256, 256>>>(x, y);
    axpy<<<kCount / 256, 256>>>(reinterpret_cast<const float*>(x), reinterpret_cast<float*>(y));
  }
  with_stack<<<1024, 128>>>(data);
  replay(2, [&](cudaStream_t stream) { add_one<<<1, 8, 0, stream>>>(total); });
  launch_parent(total);
  void* arguments[] = {&total};
  check(cudaLaunchCooperativeKernel(add_one_together, 2, 32, arguments));
  add_one<<<1, 8>>>(total);
  repeat(nccl_stand_in, 1);
  done = true;
  host.join();
  int result = 0;
  check(cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost));
  std::printf("total %d, host writes lost %ld\n", result, tallied - *tally);
  check(cudaDeviceReset());
  repeat(empty, 1);
}

/// Prints the peak of resident memory in kB after each tenth of the launches.
void many_launches(int count) {
  for (int part = 0; part < 10; ++part) {
    repeat(empty, count / 10);
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    std::printf("%ld\n", usage.ru_maxrss);
  }
}

}  // namespace

/// Not in the unnamed namespace, so that its name is plain.
[[gnu::noinline]] void think_on_the_host() {
  const auto until = std::chrono::steady_clock::now() + std::chrono::milliseconds(20);
  for (volatile double sum = 0; std::chrono::steady_clock::now() < until;) {
    for (int i = 0; i < 10'000; ++i) sum = sum + i;
  }
}

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void()>> scenarios = {
      {"known_work", known_work},
      {"parts", parts},
      {"backlog", backlog},
      {"killed", killed},
      {"forks", forks},
      {"counted", counted},
      {"launches", [&] { many_launches(argc > 2 ? std::atoi(argv[2]) : 0); }},
      {"no_work", [] { check(cudaFree(nullptr)); }},
      {"graph",
       [] {
         replay(200, [](cudaStream_t stream) {
           for (int i = 0; i < 20; ++i) spin<<<132, 128, 0, stream>>>(kMillisecondOfCycles / 20);
         });
       }},
      {"thinks", [] {
         for (int step = 0; step < 30; ++step) {
           spin<<<1, 32>>>(kMillisecondOfCycles);
           check(cudaDeviceSynchronize());
           think_on_the_host();
         }
       }}};
  scenarios.at(argc > 1 ? argv[1] : "known_work")();
  check(cudaGetLastError());
}
