#include "harness/bench/device.hpp"

#include "harness/monitor/gpu_monitor.hpp"

#if !KERF_WITH_CUDA

std::unique_ptr<kerf::Device> kerf::open_device(const protocol::Plan& /*plan*/,
                                                protocol::Ready& ready) {
  ready.machine.driver = GpuMonitor::driver_version();
  ready.no_gpu = "this is a CPU-only build, made without the CUDA Toolkit";
  return nullptr;
}

#else

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <future>
#include <kerf/cuda.hpp>

#include "harness/bench/overrun_watch.hpp"

namespace kerf {
namespace {

void finish_all() {
  check(cudaGetLastError(), "launch a kernel");
  check(cudaDeviceSynchronize(), "finish the GPU's work");
}

class GpuStopwatch : public Stopwatch {
 public:
  /// With a `filler`, each invocation starts from a cold cache.
  GpuStopwatch(cudaStream_t stream, const DeviceBuffer<char>* filler)
      : stream_(stream), filler_(filler) {}

  void prepare() override {
    if (filler_ != nullptr) {
      finish_all();
      check(cudaMemsetAsync(filler_->data(), 0, filler_->bytes(), stream_), "empty the L2 cache");
    }
    finish_all();
  }

 protected:
  cudaStream_t stream_;

 private:
  const DeviceBuffer<char>* filler_;
};

/// Times by the host's clock, and so adds no calls to a trace but the final wait.
class ProfilingStopwatch : public GpuStopwatch {
 public:
  using GpuStopwatch::GpuStopwatch;

  double time(const std::function<void()>& body) override {
    const double start_s = wall_seconds();
    body();
    finish_all();
    return (wall_seconds() - start_s) * 1e9;
  }
};

class EventStopwatch : public GpuStopwatch {
 public:
  using GpuStopwatch::GpuStopwatch;

  double time(const std::function<void()>& body) override {
    start_.record(stream_);
    body();
    if (watch_.unjoined()) finish_all();
    stop_.record(stream_);
    stop_.wait();
    const double stopped_s = wall_seconds();
    finish_all();
    const double idle_s = wall_seconds();
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "read the GPU's timer");
    if (watch_.wants_more()) {
      const double again_s = wall_seconds();
      finish_all();
      watch_.add((idle_s - stopped_s) - (wall_seconds() - again_s), milliseconds * 1e-3);
    }
    return std::round(static_cast<double>(milliseconds) * 1e6);
  }

  [[nodiscard]] bool unjoined_stream() const override { return watch_.unjoined(); }

 private:
  Event start_{cudaEventDefault};
  Event stop_{cudaEventDefault};
  OverrunWatch watch_;
};

class CudaDevice : public Device {
 public:
  CudaDevice(const std::string& pci_bus_id, bool any_cold) : monitor_(pci_bus_id) {
    // Here, outside every case, so that it counts as no case's memory. One the size of the cache
    // would leave lines behind, and how many would change from one process to the next.
    if (any_cold)
      filler_ = DeviceBuffer<char>(std::size_t{4} * device_attribute(cudaDevAttrL2CacheSize));
    // A blocking stream, so that the events also time what a body puts on the default stream.
    cudaStream_t raw{};
    check(cudaStreamCreate(&raw), "create a stream");
    stream_.reset(raw);
  }

  [[nodiscard]] CUstream_st* stream() const override { return stream_.get(); }
  [[nodiscard]] double free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "ask for the free device memory");
    return static_cast<double>(free);
  }
  [[nodiscard]] std::unique_ptr<Stopwatch> stopwatch(protocol::Pass pass,
                                                     bool cold_cache) const override {
    detail::unroll_graphs = pass == protocol::Pass::count;
    if (pass == protocol::Pass::trace || pass == protocol::Pass::count) {
      return std::make_unique<ProfilingStopwatch>(stream(), cold_cache ? &filler_ : nullptr);
    }
    return std::make_unique<EventStopwatch>(stream(), cold_cache ? &filler_ : nullptr);
  }
  void finish() const override { finish_all(); }
  void observe(Conditions& conditions) const override { monitor_.observe(conditions, 1); }

 private:
  GpuMonitor monitor_;
  DeviceBuffer<char> filler_;
  std::unique_ptr<CUstream_st, detail::Release> stream_;
};

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

/// Why the GPU cannot be used, if it cannot.
std::optional<std::string> try_to_use(int& index, bool wrap) {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
    return "no NVIDIA driver was found";
  int count = 0;
  const auto status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    return fmt::format("the driver supports CUDA {}, and the suite was built with {}",
                       version_text(driver), version_text(CUDART_VERSION));
  }
  if (status != cudaSuccess) return cudaGetErrorString(status);
  if (wrap && count > 0) index %= count;
  if (index >= count) return fmt::format("there is no GPU {}: this process sees {}", index, count);
  if (const auto set = cudaSetDevice(index); set != cudaSuccess) return cudaGetErrorString(set);
  return std::nullopt;
}

std::string uuid_text(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (int i = 0; i < 16; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

Gpu describe_gpu(const cudaDeviceProp& properties) {
  return {.name = properties.name,
          .compute_capability = fmt::format("{}.{}", properties.major, properties.minor),
          .sm_count = properties.multiProcessorCount,
          .memory_bytes = properties.totalGlobalMem,
          .l2_bytes = properties.l2CacheSize,
          .max_sm_clock_mhz = device_attribute(cudaDevAttrClockRate) / 1000,
          .max_memory_clock_mhz = device_attribute(cudaDevAttrMemoryClockRate) / 1000};
}

}  // namespace

std::unique_ptr<Device> open_device(const protocol::Plan& plan, protocol::Ready& ready) {
  int index = *plan.device;
  // NVML and CUDA are both slow to start, so they start side by side.
  auto driver = std::async(std::launch::async, GpuMonitor::driver_version);
  ready.no_gpu = try_to_use(index, plan.wrap_device);
  ready.machine.driver = driver.get();
  ready.machine.cuda = version_text(CUDART_VERSION);
  if (ready.no_gpu) return nullptr;
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "describe the GPU");
  ready.machine.gpu = describe_gpu(properties);
  std::array<char, 32> bus_id{};
  check(cudaDeviceGetPCIBusId(bus_id.data(), bus_id.size(), index), "find the GPU on the bus");
  ready.gpu = {bus_id.data(), uuid_text(properties.uuid)};
  const auto cold = [](const protocol::PlannedCase& planned) {
    return planned.params.at("cache") == Scalar{"cold"};
  };
  return std::make_unique<CudaDevice>(bus_id.data(), std::ranges::any_of(plan.cases, cold));
}

}  // namespace kerf

#endif
