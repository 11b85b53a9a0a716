#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reports/diagnosis.hpp"

namespace kerf {

/// What the rules about the inside of kernels know beyond the kernels themselves.
struct KernelSetting {
  std::optional<Gpu> gpu;
  std::optional<Ceilings> ceilings;
  /// "fp32" or "fp64", if the program is known to be meant as one.
  std::string precision;
  std::int64_t floor_ns = 1;
  /// The wall time for each ns of kernel time: less than 1 where kernels overlap.
  double wall_share = 1;
};

/// `local_memory`, `low_occupancy`, `small_grid`, `divergence` and `fp64_in_fp32`. Each one's
/// `where` is its kernel's name. Without counters they have no saving.
std::vector<Finding> find_in_kernels(const std::vector<KernelSummary>& kernels,
                                     const KernelSetting& setting);

bool is_about_kernel(const Finding& finding);

}  // namespace kerf
