#pragma once

#include <optional>
#include <string>

#include "reports/run_report.hpp"

namespace kerf {

/// Reads one GPU's clocks, throttling and users through NVML. What NVML cannot say stays null.
class GpuMonitor {
 public:
  /// By bus address, since NVML and CUDA number devices differently.
  explicit GpuMonitor(const std::string& pci_bus_id);

  /// Adds the GPU's present state to `conditions`. `own_processes` of its users are expected.
  void observe(Conditions& conditions, unsigned own_processes) const;

  /// Loads NVML, which is slow the first time. Null if there is no driver.
  static std::optional<std::string> driver_version();

 private:
  void* device_ = nullptr;
};

/// The conditions that hold over both periods.
void merge(Conditions& into, const Conditions& more);

}  // namespace kerf
