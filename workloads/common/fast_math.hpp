#pragma once

#include <cmath>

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

KERF_HOST_DEVICE float reciprocal_sqrt(float x) {
#ifdef __CUDA_ARCH__
  float r;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(x));
  return r;
#else
  return 1 / std::sqrt(x);
#endif
}

KERF_HOST_DEVICE double reciprocal_sqrt(double x) {
#ifdef __CUDA_ARCH__
  double r;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
  const double residual = fma(-x * r, r, 1.0);
  return fma(r * residual, fma(0.375, residual, 0.5), r);
#else
  return 1 / std::sqrt(x);
#endif
}

}  // namespace kerf
