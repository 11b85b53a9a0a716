#pragma once

#include <algorithm>
#include <array>
#include <string>

#include "reports/diagnosis.hpp"

namespace kerf {

/// Judged by name. Such kernels run few warps by design, and counters do not see their arithmetic.
inline bool uses_tensor_cores(const KernelSummary& kernel) {
  return std::ranges::any_of(
      std::array{"gemm", "Gemm", "mma", "cutlass", "cudnn", "nvjet", "flash", "fmha", "Cijk"},
      [&](const char* part) { return kernel.full_name.find(part) != std::string::npos; });
}

}  // namespace kerf
