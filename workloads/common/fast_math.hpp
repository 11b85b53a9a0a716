#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "workloads/common/portable.hpp"

// For normal, finite arguments these are right to about one unit in the last place. On the GPU
// they skip the branches and the subroutine with which IEEE division handles the rest.

namespace kerf {

KERF_HOST_DEVICE float reciprocal(float x) {
#ifdef __CUDA_ARCH__
  float r;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(x));
  return r;
#else
  return 1 / x;
#endif
}

KERF_HOST_DEVICE double reciprocal(double x) {
#ifdef __CUDA_ARCH__
  double r;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
  // The estimate has about 20 bits, and one cubic step triples them.
  const double residual = fma(-x, r, 1.0);
  return fma(r, fma(residual, residual, residual), r);
#else
  return 1 / x;
#endif
}

#ifndef __CUDA_ARCH__
/// Newton's method, from the estimate that halving the exponent gives. A vector square root and
/// division take several times as long on Intel's cores.
template <int Iterations, class T, class Bits>
[[gnu::always_inline]] inline T refined_reciprocal_sqrt(T x, Bits bias) {
  T r = std::bit_cast<T>(bias - (std::bit_cast<Bits>(x) >> 1));
  for (int i = 0; i < Iterations; ++i) r += r * (T(0.5) - T(0.5) * x * r * r);
  return x < 0 ? T(NAN) : r;
}
#endif

KERF_HOST_DEVICE float reciprocal_sqrt(float x) {
#ifdef __CUDA_ARCH__
  float r;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(x));
  return r;
#else
  return refined_reciprocal_sqrt<3>(x, std::uint32_t{0x5f375a86});
#endif
}

KERF_HOST_DEVICE double reciprocal_sqrt(double x) {
#ifdef __CUDA_ARCH__
  double r;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
  const double residual = fma(-x * r, r, 1.0);
  return fma(r * residual, fma(0.375, residual, 0.5), r);
#else
  return refined_reciprocal_sqrt<4>(x, std::uint64_t{0x5fe6eb50c7b537a9});
#endif
}

}  // namespace kerf
