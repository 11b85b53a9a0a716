#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/kernel_findings.hpp"
#include "harness/analysis/naming.hpp"

namespace kerf {

struct TimelineOptions {
  std::optional<Ceilings> ceilings;
  std::string precision;
  /// The wall time of the same work with no tracer, if it is known. Savings are then of that.
  std::optional<std::int64_t> untraced_ns;
  /// False if the view is known to begin after the warm-up.
  bool may_warm_up = true;
};

struct TimelineAnalysis {
  Timeline timeline;
  /// In no order, and without their timeline's index.
  std::vector<Finding> findings;
  std::optional<std::int64_t> peak_device_bytes;
  /// Time in which the host waited for the device, and the device had no work on record.
  std::int64_t blind_wait_ns = 0;
};

TimelineAnalysis analyse_timeline(const DeviceView& view, const KernelNames& names,
                                  const TimelineOptions& options);

/// The setting for kernels that ran in `timeline`.
KernelSetting kernel_setting(const Timeline& timeline, const TimelineOptions& options,
                             std::optional<Gpu> gpu);

/// The most memory that was held on `device` at once during `time`. Empty if the trace does not
/// record allocations. With `own_only`, what was held before `time` is left out.
std::optional<std::int64_t> peak_bytes(const Trace& trace, std::uint16_t device, Interval time,
                                       bool own_only);

}  // namespace kerf
