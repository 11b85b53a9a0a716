#pragma once

#include <optional>
#include <string_view>

#include "reports/run_report.hpp"

namespace kerf {

/// What limits a case.
struct Bound {
  /// arithmetic, memory, transfers, launches or host; or latency, for kernels far from any ceiling.
  std::string_view name;
  /// For the first two, of the device's measured ceiling. For the rest, of the case's time.
  double share = 0;
};

/// Empty for a case that ran on the CPU, or whose report has too little to tell.
std::optional<Bound> bound_of(const CaseResult& result, const std::optional<Ceilings>& ceilings);

/// What the hardware counted in one invocation.
struct CountedWork {
  double fp32_flops = 0;
  double fp64_flops = 0;
  double dram_bytes = 0;
  double kernel_ns = 0;
};

/// Empty unless the kernel's counters have flops and DRAM traffic.
std::optional<CountedWork> counted_work(const KernelSummary& kernel);

}  // namespace kerf
