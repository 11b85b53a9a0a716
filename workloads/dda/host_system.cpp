#include <algorithm>
#include <numeric>

#include "workloads/dda/solver.hpp"

namespace kerf::dda {
namespace {

/// Sums are taken over fixed chunks, so that a solve does not depend on the number of threads.
constexpr std::size_t chunk_size = 2048;
/// With fewer chunks, waking the threads costs more than they save.
constexpr std::size_t parallel_chunks = 16;

template <class T, class Step>
KERF_VECTOR_CLONES void for_chunk(Step step, Scalars<T> scalars, std::size_t begin,
                                  std::size_t end) {
#pragma GCC ivdep
  for (std::size_t i = begin; i < end; ++i) step(i, scalars);
}

template <class T, class Step>
KERF_VECTOR_CLONES Sums<T> sum_chunk(Step step, Scalars<T> scalars, std::size_t begin,
                                     std::size_t end) {
  // One sum for each lane of a vector register: the compiler may not reorder a single sum.
  constexpr std::size_t lanes = 16;
  T re[lanes]{};
  T im[lanes]{};
  T squares[lanes]{};
  for (std::size_t first = begin; first < end; first += lanes) {
    const std::size_t count = std::min(lanes, end - first);
#pragma GCC ivdep
    for (std::size_t lane = 0; lane < count; ++lane) {
      const Sums<T> term = step(first + lane, scalars);
      re[lane] += term.dot.re;
      im[lane] += term.dot.im;
      squares[lane] += term.norm;
    }
  }
  Sums<T> total{};
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    total = total + Sums<T>{{re[lane], im[lane]}, squares[lane]};
  }
  return total;
}

template <class T>
class HostSpace {
 public:
  explicit HostSpace(std::size_t size) : size_(size), sums_(divide_up(size, chunk_size)) {}

  Complex<T>* add_vector() {
    return vectors_.emplace_back(std::make_unique_for_overwrite<Complex<T>[]>(size_)).get();
  }

  template <class Step>
  void for_each(const Step& step) {
    for_chunks([&](std::size_t begin, std::size_t end) { for_chunk(step, scalars_, begin, end); });
  }

  template <class Step>
  void reduce(const Step& step) {
    for_chunks([&](std::size_t begin, std::size_t end) {
      sums_[begin / chunk_size] = sum_chunk(step, scalars_, begin, end);
    });
    Step::finish(std::accumulate(sums_.begin(), sums_.end(), Sums<T>{}), scalars_);
  }

  void request(T Scalars<T>::*scalar) { requested_ = scalars_.*scalar; }
  [[nodiscard]] double requested() const { return requested_; }

  template <class ValueAt>
  [[nodiscard]] Vector collect(std::size_t count, const ValueAt& value_at) const {
    Vector values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = value_at(i);
    return values;
  }

 private:
  template <class Body>
  void for_chunks(const Body& body) const {
#pragma omp parallel for if (sums_.size() >= parallel_chunks)
    for (std::size_t begin = 0; begin < size_; begin += chunk_size) {
      body(begin, std::min(size_, begin + chunk_size));
    }
  }

  std::size_t size_;
  std::vector<std::unique_ptr<Complex<T>[]>> vectors_;
  std::vector<Sums<T>> sums_;
  Scalars<T> scalars_{};
  T requested_ = 0;
};

}  // namespace

template <class T>
std::unique_ptr<System> host_system(const Problem& problem, std::unique_ptr<Product<T>> product) {
  return std::make_unique<Solver<T, HostSpace<T>>>(problem, std::move(product),
                                                   HostSpace<T>(problem.particle.vector_size()));
}

template std::unique_ptr<System> host_system(const Problem&, std::unique_ptr<Product<float>>);
template std::unique_ptr<System> host_system(const Problem&, std::unique_ptr<Product<double>>);

}  // namespace kerf::dda
