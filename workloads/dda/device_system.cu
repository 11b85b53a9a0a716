#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <kerf/cuda.hpp>

#include "workloads/common/launch.cuh"
#include "workloads/dda/solver.hpp"

namespace kerf::dda {
namespace {

constexpr unsigned threads = 256;

template <class T, class Step>
__global__ void __launch_bounds__(threads)
    for_elements(Step step, const Scalars<T>* scalars, std::size_t size) {
  const std::size_t i = thread_index();
  if (i < size) step(i, Scalars<T>(*scalars));
}

template <class ValueAt>
__global__ void tabulate(ValueAt value_at, Complex<double>* values, std::size_t count) {
  const std::size_t i = thread_index();
  if (i < count) values[i] = value_at(i);
}

/// The block that finishes last adds up the blocks' sums, in an order that never varies.
template <class T, class Step>
__global__ void __launch_bounds__(threads)
    sum_elements(Step step, Scalars<T>* scalars, std::size_t size, Sums<T>* block_sums,
                 unsigned* finished) {
  using Reduce = cub::BlockReduce<Sums<T>, threads>;
  __shared__ typename Reduce::TempStorage storage;

  const Scalars<T> known = *scalars;
  Sums<T> sum{};
  for (std::size_t i = thread_index(); i < size; i += gridDim.x * threads) {
    sum = sum + step(i, known);
  }
  sum = Reduce(storage).Sum(sum);
  bool last = false;
  if (threadIdx.x == 0) {
    block_sums[blockIdx.x] = sum;
    __threadfence();
    last = atomicInc(finished, gridDim.x - 1) == gridDim.x - 1;
  }
  if (__syncthreads_or(last) == 0) return;

  __threadfence();
  sum = {};
  for (unsigned block = threadIdx.x; block < gridDim.x; block += threads) {
    sum = sum + block_sums[block];
  }
  sum = Reduce(storage).Sum(sum);
  if (threadIdx.x == 0) Step::finish(sum, *scalars);
}

template <class T>
class DeviceSpace {
 public:
  DeviceSpace(std::size_t size, cudaStream_t stream)
      : size_(size),
        stream_(stream),
        block_sums_(std::min(blocks_for(size, 2 * threads), device_blocks())),
        finished_(1, 0U),
        scalars_(1, Scalars<T>{}) {}

  Complex<T>* add_vector() { return vectors_.emplace_back(size_).data(); }

  template <class Step>
  void for_each(const Step& step) {
    launch(for_elements<T, Step>, {blocks_for(size_, threads), threads, stream_}, step,
           scalars_.data(), size_);
  }

  template <class Step>
  void reduce(const Step& step) {
    launch(sum_elements<T, Step>, {static_cast<unsigned>(block_sums_.size()), threads, stream_},
           step, scalars_.data(), size_, block_sums_.data(), finished_.data());
  }

  void request(T Scalars<T>::*scalar) {
    copy_async(requested_.data(), &(scalars_.data()->*scalar), 1, stream_);
    arrived_.record(stream_);
  }
  [[nodiscard]] double requested() const {
    arrived_.wait();
    return *requested_.data();
  }

  template <class ValueAt>
  [[nodiscard]] Vector collect(std::size_t count, const ValueAt& value_at) const {
    const DeviceBuffer<Complex<double>> values(count);
    launch(tabulate<ValueAt>, {blocks_for(count, threads), threads, stream_}, value_at,
           values.data(), count);
    return values.to_host();
  }

 private:
  static unsigned device_blocks() {
    return device_attribute(cudaDevAttrMultiProcessorCount) *
           (device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor) / threads);
  }

  std::size_t size_;
  cudaStream_t stream_;
  std::vector<DeviceBuffer<Complex<T>>> vectors_;
  DeviceBuffer<Sums<T>> block_sums_;
  DeviceBuffer<unsigned> finished_;
  DeviceBuffer<Scalars<T>> scalars_;
  PinnedBuffer<T> requested_{1};
  Event arrived_;
};

}  // namespace

template <class T>
std::unique_ptr<System> device_system(const Problem& problem, std::unique_ptr<Product<T>> product,
                                      cudaStream_t stream) {
  return std::make_unique<Solver<T, DeviceSpace<T>>>(
      problem, std::move(product), DeviceSpace<T>(problem.particle.vector_size(), stream));
}

template std::unique_ptr<System> device_system(const Problem&, std::unique_ptr<Product<float>>,
                                               cudaStream_t);
template std::unique_ptr<System> device_system(const Problem&, std::unique_ptr<Product<double>>,
                                               cudaStream_t);

}  // namespace kerf::dda
