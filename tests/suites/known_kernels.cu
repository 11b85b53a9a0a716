// Kernels whose true times, launches and bytes are known, to hold the harness to them.

#include <kerf/bench.hpp>

namespace {

__global__ void empty() {}

__global__ void spin(long long duration_ns) {
  const auto now = [] {
    long long ns;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
    return ns;
  };
  for (const auto start = now(); now() - start < duration_ns;) {
  }
}

__global__ void axpy(const float* x, float* y, std::size_t n) {
  const std::size_t i = blockIdx.x * std::size_t{256} + threadIdx.x;
  if (i < n) y[i] += 2 * x[i];
}

__global__ void fma_chain(float* out, int length) {
  float value = threadIdx.x * 1e-3F;
  for (int i = 0; i < length; ++i) value = fmaf(value, 0.999F, 0.5F);
  out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

__global__ void trap() { __trap(); }

template <class Body>
void add(kerf::Workload& workload, const char* name, Body body) {
  workload.variant<float>({.name = name}, [body]<class T>(kerf::Case& c) { body(c); });
}

void add_four_kernels(kerf::Registry& registry) {
  add(registry.add("empty"), "plain",
      [](kerf::Case& c) { c.measure([&] { empty<<<1, 1, 0, c.stream()>>>(); }); });
  add(registry.add("axpy").integer("n", {1 << 20, 1 << 26}), "plain", [](kerf::Case& c) {
    const std::size_t n = c.integer("n");
    const kerf::DeviceBuffer<float> x(n), y(n);
    kerf::check(cudaMemset(x.data(), 0x3C, x.bytes()), "fill x");
    kerf::check(cudaMemset(y.data(), 0x3D, y.bytes()), "fill y");
    c.work({.flops = 2.0 * n, .bytes = 12.0 * n});
    c.measure(
        [&] { axpy<<<kerf::blocks_for(n, 256), 256, 0, c.stream()>>>(x.data(), y.data(), n); });
  });
  add(registry.add("chain"), "plain", [](kerf::Case& c) {
    const kerf::DeviceBuffer<float> out(1024 * 256);
    c.measure([&] { fma_chain<<<1024, 256, 0, c.stream()>>>(out.data(), 16000); });
  });
}

/// The same spin, launched in each way that users launch kernels.
void add_spins(kerf::Registry& registry) {
  auto& spins = registry.add("spin").integer("ns", {200'000}).on_request();
  const auto launch = [](kerf::Case& c, cudaStream_t stream) {
    spin<<<1, 1, 0, stream>>>(c.integer("ns"));
  };
  add(spins, "own_stream", [=](kerf::Case& c) { c.measure([&] { launch(c, c.stream()); }); });
  add(spins, "default_stream", [=](kerf::Case& c) { c.measure([&] { launch(c, nullptr); }); });
  add(spins, "unjoined_stream", [=](kerf::Case& c) {
    const kerf::Stream other;
    c.measure([&] { launch(c, other.get()); });
  });
  add(spins, "synchronising", [=](kerf::Case& c) {
    c.measure([&] {
      launch(c, c.stream());
      kerf::synchronize(c.stream());
    });
  });
  add(spins, "graph", [=](kerf::Case& c) {
    const kerf::Graph graph(c.stream(), [&] { launch(c, c.stream()); });
    c.measure([&] { graph.launch(c.stream()); });
  });
  add(spins, "with_reset", [=](kerf::Case& c) {
    c.measure([&] { launch(c, c.stream()); }, [&] { launch(c, c.stream()); });
  });
}

void add_faults(kerf::Registry& registry) {
  auto& faults = registry.add("fault").on_request();
  add(faults, "trap", [](kerf::Case& c) { c.measure([&] { trap<<<1, 1, 0, c.stream()>>>(); }); });
  add(faults, "bad_launch",
      [](kerf::Case& c) { c.measure([&] { empty<<<1, 4096, 0, c.stream()>>>(); }); });
  add(faults, "out_of_memory",
      [](kerf::Case&) { const kerf::DeviceBuffer<char> huge(std::size_t{1} << 44); });
  add(faults, "copies", [](kerf::Case& c) {
    const kerf::DeviceBuffer<char> device(3'000'000);
    const kerf::PinnedBuffer<char> pinned(1'000'000);
    std::vector<char> pageable(2'000'000);
    c.measure([&] {
      kerf::copy_async(device.data(), pinned.data(), pinned.size(), c.stream());
      kerf::copy_async(device.data() + 1'000'000, device.data(), 500'000, c.stream());
      kerf::copy_async(pageable.data(), device.data(), pageable.size(), c.stream());
    });
  });
}

}  // namespace

int main(int argc, char** argv) {
  kerf::Registry registry;
  add_four_kernels(registry);
  add_spins(registry);
  add_faults(registry);
  return kerf::run_suite(registry, argc, argv);
}
