#pragma once

#include <cmath>

#include "workloads/common/portable.hpp"

namespace kerf::dda {

/// Unlike std::complex, this works in kernels, is loaded in one instruction, has no branch for
/// infinities in its product, and may be left uninitialised.
template <class T>
struct alignas(2 * sizeof(T)) Complex {
  T re;
  T im;

  KERF_HOST_DEVICE friend Complex operator+(Complex a, Complex b) {
    return {a.re + b.re, a.im + b.im};
  }
  KERF_HOST_DEVICE friend Complex operator-(Complex a, Complex b) {
    return {a.re - b.re, a.im - b.im};
  }
  KERF_HOST_DEVICE friend Complex operator*(T a, Complex b) { return {a * b.re, a * b.im}; }
  KERF_HOST_DEVICE friend Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  KERF_HOST_DEVICE friend Complex operator/(Complex a, Complex b) {
    // Scaled, because the square of a small divisor would underflow in FP32.
    const T scale = 1 / (std::abs(b.re) + std::abs(b.im));
    const Complex unit = scale * b;
    return (scale / norm(unit)) * (a * conj(unit));
  }
  /// a + b c, in four fused multiply-adds.
  KERF_HOST_DEVICE friend Complex add_product(Complex a, Complex b, Complex c) {
    return {a.re + b.re * c.re - b.im * c.im, a.im + b.re * c.im + b.im * c.re};
  }
  KERF_HOST_DEVICE friend Complex conj(Complex a) { return {a.re, -a.im}; }
  /// The squared magnitude.
  KERF_HOST_DEVICE friend T norm(Complex a) { return a.re * a.re + a.im * a.im; }

  template <class U>
  [[nodiscard]] KERF_HOST_DEVICE Complex<U> as() const {
    return {static_cast<U>(re), static_cast<U>(im)};
  }
};

/// exp(i angle)
KERF_HOST_DEVICE Complex<double> phase(double angle) { return {std::cos(angle), std::sin(angle)}; }

}  // namespace kerf::dda
