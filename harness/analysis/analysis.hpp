#pragma once

#include <span>
#include <vector>

#include "harness/analysis/diagnose.hpp"
#include "harness/analysis/timeline.hpp"

namespace kerf {

/// The one analysis behind a diagnosis and a case's profile.
struct Analysis {
  Analysis(std::span<const Scope> scopes, const std::vector<std::string>& parent_kernels,
           const TimelineOptions& options);

  /// These two are in the order of the diagnosis's timelines.
  std::vector<DeviceView> views;
  std::vector<TimelineAnalysis> timelines;
  /// With its timelines, findings, kernels, ranges, ranks, peak memory and health.
  Diagnosis diagnosis;
};

/// The kernels that the scopes' traces counted.
std::vector<KernelSummary> counted_kernels(std::span<const Scope> scopes);

/// The GPU on which the first of the scopes' work ran, if its trace describes it.
std::optional<Gpu> first_gpu(std::span<const Scope> scopes);

}  // namespace kerf
