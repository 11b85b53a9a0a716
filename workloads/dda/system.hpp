#pragma once

#include <memory>
#include <vector>

#include "workloads/dda/problem.hpp"

// A variant is a Product, which applies A, and a System, which holds the vectors and iterates.

namespace kerf::dda {

using Vector = std::vector<Complex<double>>;

template <class T>
class Product {
 public:
  virtual ~Product() = default;
  /// out = A in. The two do not overlap.
  virtual void apply(const Complex<T>* in, Complex<T>* out) = 0;
};

struct Convergence {
  int iterations = 0;
  /// Relative, and from the solver's recurrence.
  double residual = 1;
};

class System {
 public:
  virtual ~System() = default;
  /// Fills the result with NaN, so that an element that `run` does not write fails the check.
  virtual void reset() = 0;
  /// One product or one solve, as the problem says.
  virtual Convergence run() = 0;
  /// Element 0 of the result, and each one `stride` further on.
  [[nodiscard]] virtual Vector result(std::size_t stride) = 0;
};

/// How many vectors a System holds.
constexpr int vector_count(bool solve) { return solve ? 5 : 2; }

/// Vectors in the host's memory.
template <class T>
std::unique_ptr<System> host_system(const Problem& problem, std::unique_ptr<Product<T>> product);

/// Vectors in the device's memory.
template <class T>
std::unique_ptr<System> device_system(const Problem& problem, std::unique_ptr<Product<T>> product,
                                      CUstream_st* stream);

/// Pruned transforms on the CPU, for vectors on the host.
template <class T>
std::unique_ptr<Product<T>> cpu_product(const Particle& particle);

/// Padded 3D transforms by cuFFT, for vectors on the device.
template <class T>
std::unique_ptr<Product<T>> padded_product(const Particle& particle, CUstream_st* stream);

/// The padded product for vectors on the host, which cross the bus each time.
template <class T>
std::unique_ptr<Product<T>> round_trip_product(const Particle& particle, CUstream_st* stream);

/// Pruned and fused transforms, for vectors on the device. A block uses no more than
/// `shared_bytes` of shared memory; 0 leaves that to the device.
template <class T>
std::unique_ptr<Product<T>> pruned_product(const Particle& particle, CUstream_st* stream,
                                           std::size_t shared_bytes = 0);

}  // namespace kerf::dda
