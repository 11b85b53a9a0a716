#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "reports/json_fwd.hpp"

namespace kerf {

struct Gpu {
  std::string name;
  std::optional<std::string> compute_capability;
  std::optional<int> sm_count;
  std::optional<std::int64_t> memory_bytes;
  std::optional<std::int64_t> l2_bytes;
  std::optional<int> max_sm_clock_mhz;
  std::optional<int> max_memory_clock_mhz;
};

/// Never holds a host name, a user name or a serial number.
struct Machine {
  std::optional<Gpu> gpu;
  std::optional<std::string> driver;
  std::optional<std::string> cuda;
  std::optional<std::string> cpu;
  std::optional<int> cpu_threads;
};

/// What the device was measured to do at best. Bandwidths count bytes read plus bytes written.
struct Ceilings {
  double fp32_flops_per_s = 0;
  double fp64_flops_per_s = 0;
  double memory_bytes_per_s = 0;
  double l2_bytes_per_s = 0;
  double pinned_h2d_bytes_per_s = 0;
  double pinned_d2h_bytes_per_s = 0;
  double pageable_h2d_bytes_per_s = 0;
  double pageable_d2h_bytes_per_s = 0;
  /// Per launch, in a long queue of empty kernels.
  double launch_ns = 0;
};

KERF_DECLARE_JSON(Gpu);
KERF_DECLARE_JSON(Machine);
KERF_DECLARE_JSON(Ceilings);

}  // namespace kerf
