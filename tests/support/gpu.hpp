#pragma once

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

namespace kerf::test {

inline bool has_gpu() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

}  // namespace kerf::test

#define KERF_REQUIRE_GPU() \
  if (!kerf::test::has_gpu()) GTEST_SKIP() << "no GPU"
