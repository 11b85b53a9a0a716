#pragma once

#include <kerf/range.hpp>
#include <limits>
#include <utility>

#include "workloads/dda/system.hpp"

// Conjugate orthogonal conjugate gradients (COCG), written once as loops over elements.
// A Space runs the loops, on the host or on the device, and keeps the scalars beside the vectors.

namespace kerf::dda {

template <class T>
struct Vectors {
  Complex<T>* b;
  Complex<T>* x;
  Complex<T>* r;
  Complex<T>* p;
  Complex<T>* q;
};

template <class T>
struct Scalars {
  Complex<T> rho;
  Complex<T> gamma;
  Complex<T> beta;
  T initial_norm;
  /// |rho| over `initial_norm`, at the start.
  T first_rho_share;
  T residual;
};

template <class T>
struct Sums {
  /// Not conjugated: A is symmetric, not Hermitian.
  Complex<T> dot;
  T norm;

  KERF_HOST_DEVICE friend Sums operator+(const Sums& a, const Sums& b) {
    return {a.dot + b.dot, a.norm + b.norm};
  }
};

template <class T>
struct SetInput {
  Complex<T>* b;
  Problem problem;
  KERF_HOST_DEVICE void operator()(std::size_t i, const Scalars<T>& /*unused*/) const {
    const Particle& particle = problem.particle;
    b[i] = (problem.solve ? incident_field(particle, i) : noise_field(particle, i)).as<T>();
  }
};

template <class T>
struct Poison {
  Complex<T>* x;
  KERF_HOST_DEVICE void operator()(std::size_t i, const Scalars<T>& /*unused*/) const {
    x[i] = {std::numeric_limits<T>::quiet_NaN(), std::numeric_limits<T>::quiet_NaN()};
  }
};

template <class T>
struct Widen {
  const Complex<T>* x;
  std::size_t stride;
  KERF_HOST_DEVICE Complex<double> operator()(std::size_t i) const {
    return x[i * stride].template as<double>();
  }
};

template <class T>
struct Start {
  Vectors<T> v;
  /// From x = b, with its product in q; else from x = 0.
  bool from_b;
  KERF_HOST_DEVICE Sums<T> operator()(std::size_t i, const Scalars<T>& /*unused*/) const {
    const Complex<T> b = v.b[i];
    const Complex<T> r = from_b ? b - v.q[i] : b;
    v.x[i] = from_b ? b : Complex<T>{};
    v.r[i] = r;
    v.p[i] = r;
    return {r * r, norm(b)};
  }
  KERF_HOST_DEVICE static void finish(const Sums<T>& sums, Scalars<T>& s) {
    s.rho = sums.dot;
    s.initial_norm = sums.norm;
    s.first_rho_share = std::sqrt(norm((1 / sums.norm) * sums.dot));
  }
};

template <class T>
struct FindStep {
  Vectors<T> v;
  KERF_HOST_DEVICE Sums<T> operator()(std::size_t i, const Scalars<T>& /*unused*/) const {
    return {v.p[i] * v.q[i], 0};
  }
  KERF_HOST_DEVICE static void finish(const Sums<T>& sums, Scalars<T>& s) {
    // A start that is already exact leaves no direction to go in.
    s.gamma = s.rho.re == 0 && s.rho.im == 0 ? Complex<T>{} : s.rho / sums.dot;
  }
};

template <class T>
struct UpdateResidual {
  Vectors<T> v;
  KERF_HOST_DEVICE Sums<T> operator()(std::size_t i, const Scalars<T>& s) const {
    const Complex<T> r = v.r[i] - s.gamma * v.q[i];
    v.r[i] = {r.re, r.im};  // Copied whole, it keeps GCC 12 from vectorising the loop.
    return {r * r, norm(r)};
  }
  KERF_HOST_DEVICE static void finish(const Sums<T>& sums, Scalars<T>& s) {
    s.beta = sums.dot / s.rho;
    s.rho = sums.dot;
    s.residual = std::sqrt(sums.norm / s.initial_norm);
  }
};

template <class T>
struct Advance {
  Vectors<T> v;
  KERF_HOST_DEVICE void operator()(std::size_t i, const Scalars<T>& s) const {
    const Complex<T> p = v.p[i];
    const Complex<T> r = v.r[i];
    v.x[i] = add_product(v.x[i], s.gamma, p);
    v.p[i] = add_product(r, s.beta, p);
  }
};

template <class T, class Space>
class Solver final : public System {
 public:
  Solver(const Problem& problem, std::unique_ptr<Product<T>> product, Space space)
      : problem_(problem), product_(std::move(product)), space_(std::move(space)) {
    v_.b = space_.add_vector();
    v_.x = space_.add_vector();
    space_.for_each(SetInput<T>{v_.b, problem});
    if (!problem.solve) return;

    v_.r = space_.add_vector();
    v_.p = space_.add_vector();
    v_.q = space_.add_vector();
    // From x = 0 the method breaks down if b . b vanishes, as it does in a box that is a whole
    // number of half wavelengths long.
    constexpr double least_rho_share = 3e-3;
    space_.reduce(Start<T>{v_, false});
    space_.request(&Scalars<T>::first_rho_share);
    start_from_b_ = space_.requested() < least_rho_share;
  }

  void reset() override { space_.for_each(Poison<T>{v_.x}); }

  Convergence run() override {
    if (problem_.solve) return solve();
    product_->apply(v_.b, v_.x);
    return {};
  }

  [[nodiscard]] Vector result(std::size_t stride) override {
    const std::size_t count = divide_up(problem_.particle.vector_size(), stride);
    return space_.collect(count, Widen<T>{v_.x, stride});
  }

 private:
  Convergence solve() {
    if (start_from_b_) product_->apply(v_.b, v_.q);
    space_.reduce(Start<T>{v_, start_from_b_});
    Convergence state{.iterations = start_from_b_ ? 1 : 0};
    // A breakdown makes the residual NaN, which also ends the loop.
    while (state.residual > problem_.tolerance && state.iterations < problem_.max_iterations) {
      const Range step("step");
      product_->apply(v_.p, v_.q);
      const Range update("update");
      space_.reduce(FindStep<T>{v_});
      space_.reduce(UpdateResidual<T>{v_});
      // A device advances while the residual travels and the host queues the next product.
      space_.request(&Scalars<T>::residual);
      space_.for_each(Advance<T>{v_});
      state = {state.iterations + 1, space_.requested()};
    }
    return state;
  }

  Problem problem_;
  std::unique_ptr<Product<T>> product_;
  Space space_;
  Vectors<T> v_{};
  bool start_from_b_ = false;
};

}  // namespace kerf::dda
