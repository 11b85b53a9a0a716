#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <source_location>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace kerf {

class CudaError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws CudaError: "cannot ACTION: out of memory (file.cu:12)".
inline void check(cudaError_t status, const char* action,
                  std::source_location where = std::source_location::current()) {
  if (status == cudaSuccess) return;
  const std::string file = where.file_name();
  throw CudaError(std::string("cannot ") + action + ": " + cudaGetErrorString(status) + " (" +
                  file.substr(file.rfind('/') + 1) + ":" + std::to_string(where.line()) + ")");
}

/// Blocks of `threads` that cover `count` items.
constexpr unsigned blocks_for(std::size_t count, unsigned threads) {
  return static_cast<unsigned>((count + threads - 1) / threads);
}

/// Of the current device.
inline int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device), "find the device");
  check(cudaDeviceGetAttribute(&value, attribute, device), "read a device attribute");
  return value;
}

namespace detail {

// After a kernel fault these calls fail too; the first error is the useful one.
struct Release {
  void operator()(cudaStream_t stream) const noexcept { (void)cudaStreamDestroy(stream); }
  void operator()(cudaEvent_t event) const noexcept { (void)cudaEventDestroy(event); }
  void operator()(cudaGraph_t graph) const noexcept { (void)cudaGraphDestroy(graph); }
  void operator()(cudaGraphExec_t graph) const noexcept { (void)cudaGraphExecDestroy(graph); }
};
struct FreeDevice {
  void operator()(void* memory) const noexcept { (void)cudaFree(memory); }
};
struct FreePinned {
  void operator()(void* memory) const noexcept { (void)cudaFreeHost(memory); }
};

/// True in the pass that reads counters.
inline bool unroll_graphs = false;

}  // namespace detail

/// Owns a stream that never waits on the default stream. Move-only, like every owner here.
class Stream {
 public:
  Stream() {
    cudaStream_t raw{};
    check(cudaStreamCreateWithFlags(&raw, cudaStreamNonBlocking), "create a stream");
    handle_.reset(raw);
  }
  [[nodiscard]] cudaStream_t get() const noexcept { return handle_.get(); }

 private:
  std::unique_ptr<CUstream_st, detail::Release> handle_;
};

class Event {
 public:
  explicit Event(unsigned flags = cudaEventDisableTiming) {
    cudaEvent_t raw{};
    check(cudaEventCreateWithFlags(&raw, flags), "create an event");
    handle_.reset(raw);
  }
  [[nodiscard]] cudaEvent_t get() const noexcept { return handle_.get(); }
  void record(cudaStream_t stream) const {
    check(cudaEventRecord(get(), stream), "record an event");
  }
  /// Holds back later work on `stream` until this event.
  void hold(cudaStream_t stream) const {
    check(cudaStreamWaitEvent(stream, get()), "order streams");
  }
  void wait() const { check(cudaEventSynchronize(get()), "finish the GPU's work"); }

 private:
  std::unique_ptr<CUevent_st, detail::Release> handle_;
};

/// The work that `launch` puts on `stream`, captured once to be replayed. CUPTI cannot count the
/// kernels inside a graph, so the pass that reads counters calls `launch` in place of each replay:
/// what it refers to must last as long as the Graph.
class Graph {
 public:
  Graph(cudaStream_t stream, const std::function<void()>& launch)
      : stream_(stream), launch_(launch) {
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "capture a graph");
    cudaGraph_t raw{};
    try {
      launch();
    } catch (...) {
      if (cudaStreamEndCapture(stream, &raw) == cudaSuccess) detail::Release{}(raw);
      throw;
    }
    check(cudaStreamEndCapture(stream, &raw), "capture a graph");
    const std::unique_ptr<CUgraph_st, detail::Release> graph(raw);
    cudaGraphExec_t executable{};
    check(cudaGraphInstantiate(&executable, raw, 0), "instantiate a graph");
    handle_.reset(executable);
  }
  void launch(cudaStream_t stream) const {
    if (detail::unroll_graphs && stream == stream_) return launch_();
    check(cudaGraphLaunch(handle_.get(), stream), "launch a graph");
  }

 private:
  cudaStream_t stream_;
  std::function<void()> launch_;
  std::unique_ptr<CUgraphExec_st, detail::Release> handle_;
};

/// Device memory, not initialised unless made from values.
template <class T>
class DeviceBuffer {
 public:
  DeviceBuffer() = default;
  explicit DeviceBuffer(std::size_t count) : count_(count) {
    void* raw = nullptr;
    if (const auto status = cudaMalloc(&raw, bytes()); status != cudaSuccess) {
      check(status, ("allocate " + std::to_string(bytes()) + " bytes of device memory").c_str());
    }
    memory_.reset(static_cast<T*>(raw));
  }
  explicit DeviceBuffer(std::span<const T> values) : DeviceBuffer(values.size()) { upload(values); }
  DeviceBuffer(std::size_t count, T value)
      : DeviceBuffer(count, [&](std::size_t) { return value; }) {}
  /// Holds `value_at(i)`, which is computed on the host a few MB at a time.
  template <std::invocable<std::size_t> ValueAt>
  DeviceBuffer(std::size_t count, ValueAt value_at) : DeviceBuffer(count) {
    std::vector<T> part(std::min(count, (std::size_t{4} << 20) / sizeof(T) + 1));
    for (std::size_t first = 0; first < count; first += part.size()) {
      const std::size_t length = std::min(part.size(), count - first);
      for (std::size_t i = 0; i < length; ++i) part[i] = static_cast<T>(value_at(first + i));
      copy(data() + first, part.data(), length, cudaMemcpyHostToDevice);
    }
  }

  [[nodiscard]] T* data() const noexcept { return memory_.get(); }
  [[nodiscard]] std::size_t size() const noexcept { return count_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return count_ * sizeof(T); }

  // These two wait for the whole device, so they suit set-up and checks, not a timed body.
  void upload(std::span<const T> values) {
    if (values.size() != count_) throw std::length_error("upload: sizes differ");
    copy(data(), values.data(), count_, cudaMemcpyHostToDevice);
  }
  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values(count_);
    copy(values.data(), data(), count_, cudaMemcpyDeviceToHost);
    return values;
  }

 private:
  static void copy(T* to, const T* from, std::size_t count, cudaMemcpyKind kind) {
    // cudaMemcpy is not ordered with non-blocking streams, and may return before an upload lands.
    check(cudaDeviceSynchronize(), "finish the GPU's work");
    check(cudaMemcpy(to, from, count * sizeof(T), kind), "copy between host and device");
    check(cudaDeviceSynchronize(), "finish a copy");
  }

  std::size_t count_ = 0;
  std::unique_ptr<T, detail::FreeDevice> memory_;
};

/// Page-locked host memory, not initialised.
template <class T>
class PinnedBuffer {
 public:
  PinnedBuffer() = default;
  explicit PinnedBuffer(std::size_t count) : count_(count) {
    void* raw = nullptr;
    check(cudaMallocHost(&raw, bytes()), "allocate pinned memory");
    memory_.reset(static_cast<T*>(raw));
  }
  [[nodiscard]] T* data() const noexcept { return memory_.get(); }
  [[nodiscard]] std::size_t size() const noexcept { return count_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return count_ * sizeof(T); }

 private:
  std::size_t count_ = 0;
  std::unique_ptr<T, detail::FreePinned> memory_;
};

/// Queues a copy of `count` values in any direction.
template <class T>
void copy_async(T* to, const T* from, std::size_t count, cudaStream_t stream) {
  check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, stream), "queue a copy");
}

inline void synchronize(cudaStream_t stream) {
  check(cudaStreamSynchronize(stream), "finish the GPU's work");
}

}  // namespace kerf
