#include <cufft.h>

#include <kerf/range.hpp>
#include <string>

#include "workloads/dda/axis.hpp"
#include "workloads/dda/fill_circulant.cuh"
#include "workloads/dda/system.hpp"

namespace kerf::dda {
namespace {

template <class T>
__global__ void pad_vector(const Complex<T>* in, Box box, Box padded, Complex<T>* work) {
  const std::size_t i = thread_index();
  if (i >= padded.size()) return;
  const Index3 cell = padded.cell(i);
  for (int k = 0; k < 3; ++k) {
    work[k * padded.size() + i] =
        box.contains(cell) ? in[k * box.size() + box.index(cell)] : Complex<T>{};
  }
}

template <class T>
__global__ void multiply_by_tensor(const Complex<T>* tensor, std::size_t size, Complex<T>* work) {
  const std::size_t i = thread_index();
  if (i >= size) return;
  Symmetric<T> m;
  for (int k = 0; k < 6; ++k) m[k] = tensor[k * size + i];
  Complex<T> v[3];
  for (int k = 0; k < 3; ++k) v[k] = work[k * size + i];
  multiply(m, v[0], v[1], v[2]);
  for (int k = 0; k < 3; ++k) work[k * size + i] = v[k];
}

template <class T>
__global__ void crop_vector(const Complex<T>* work, Particle particle, Box padded,
                            Complex<T>* out) {
  const std::size_t i = thread_index();
  if (i >= particle.box.size()) return;
  const Index3 cell = particle.box.cell(i);
  for (int k = 0; k < 3; ++k) {
    out[k * particle.box.size() + i] =
        particle.occupied(cell) ? work[k * padded.size() + padded.index(cell)] : Complex<T>{};
  }
}

void check_cufft(cufftResult result, const std::string& action) {
  if (result == CUFFT_SUCCESS) return;
  throw CudaError(
      "cannot " + action + ": " +
      (result == CUFFT_ALLOC_FAILED ? "out of memory" : "cuFFT error " + std::to_string(result)));
}

/// Transforms three boxes in place.
template <class T>
class Transform {
 public:
  Transform(const Box& box, cudaStream_t stream) {
    long long sides[] = {box.sides[2], box.sides[1], box.sides[0]};
    std::size_t work_bytes = 0;
    check_cufft(cufftMakePlanMany64(plan_.handle, 3, sides, nullptr, 1, 0, nullptr, 1, 0,
                                    is_double ? CUFFT_Z2Z : CUFFT_C2C, 3, &work_bytes),
                "plan an FFT");
    check_cufft(cufftSetStream(plan_.handle, stream), "give cuFFT its stream");
  }

  void operator()(Complex<T>* values, int direction) const {
    if constexpr (is_double) {
      auto* data = reinterpret_cast<cufftDoubleComplex*>(values);
      check_cufft(cufftExecZ2Z(plan_.handle, data, data, direction), "run an FFT");
    } else {
      auto* data = reinterpret_cast<cufftComplex*>(values);
      check_cufft(cufftExecC2C(plan_.handle, data, data, direction), "run an FFT");
    }
  }

 private:
  static constexpr bool is_double = std::is_same_v<T, double>;

  struct Plan {
    Plan() { check_cufft(cufftCreate(&handle), "start cuFFT"); }
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;
    ~Plan() { (void)cufftDestroy(handle); }
    cufftHandle handle{};
  };
  Plan plan_;
};

template <class T>
class PaddedProduct final : public Product<T> {
 public:
  PaddedProduct(const Particle& particle, cudaStream_t stream)
      : particle_(particle),
        padded_(doubled_box(particle.box)),
        stream_(stream),
        tensor_(6 * padded_.size()),
        work_(3 * padded_.size()),
        transform_(padded_, stream) {
    launch(fill_circulant<T>, thread_for_each(padded_.size(), stream_), particle, padded_, padded_,
           tensor_.data());
    transform_(tensor_.data(), CUFFT_FORWARD);
    transform_(tensor_.data() + work_.size(), CUFFT_FORWARD);
  }

  void apply(const Complex<T>* in, Complex<T>* out) override {
    const LaunchShape whole = thread_for_each(padded_.size(), stream_);
    launch(pad_vector<T>, whole, in, particle_.box, padded_, work_.data());
    transform_(work_.data(), CUFFT_FORWARD);
    launch(multiply_by_tensor<T>, whole, tensor_.data(), padded_.size(), work_.data());
    transform_(work_.data(), CUFFT_INVERSE);
    launch(crop_vector<T>, thread_for_each(particle_.box.size(), stream_), work_.data(), particle_,
           padded_, out);
  }

 private:
  Particle particle_;
  Box padded_;
  cudaStream_t stream_;
  DeviceBuffer<Complex<T>> tensor_;
  DeviceBuffer<Complex<T>> work_;
  Transform<T> transform_;
};

template <class T>
class RoundTripProduct final : public Product<T> {
 public:
  RoundTripProduct(const Particle& particle, cudaStream_t stream)
      : stream_(stream),
        product_(particle, stream),
        in_(particle.vector_size()),
        out_(particle.vector_size()) {}

  void apply(const Complex<T>* in, Complex<T>* out) override {
    const Range range("product");
    copy_async(in_.data(), in, in_.size(), stream_);
    product_.apply(in_.data(), out_.data());
    copy_async(out, out_.data(), out_.size(), stream_);
    synchronize(stream_);
  }

 private:
  cudaStream_t stream_;
  PaddedProduct<T> product_;
  DeviceBuffer<Complex<T>> in_;
  DeviceBuffer<Complex<T>> out_;
};

}  // namespace

template <class T>
std::unique_ptr<Product<T>> padded_product(const Particle& particle, cudaStream_t stream) {
  return std::make_unique<PaddedProduct<T>>(particle, stream);
}

template <class T>
std::unique_ptr<Product<T>> round_trip_product(const Particle& particle, cudaStream_t stream) {
  return std::make_unique<RoundTripProduct<T>>(particle, stream);
}

template std::unique_ptr<Product<float>> padded_product(const Particle&, cudaStream_t);
template std::unique_ptr<Product<double>> padded_product(const Particle&, cudaStream_t);
template std::unique_ptr<Product<float>> round_trip_product(const Particle&, cudaStream_t);
template std::unique_ptr<Product<double>> round_trip_product(const Particle&, cudaStream_t);

}  // namespace kerf::dda
