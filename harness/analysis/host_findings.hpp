#pragma once

#include <vector>

#include "harness/analysis/finding_context.hpp"
#include "harness/analysis/idle_gaps.hpp"

namespace kerf {

/// A piece of a gap in which the program's own code ran.
struct HostPiece {
  Piece piece;
  Interval gap;
  const GpuOp* before = nullptr;
  const GpuOp* after = nullptr;
  const ApiCall* wait = nullptr;
};

/// Adds `host_work` and `stutter`, each at the most exact place that has enough time to matter.
/// `pieces` are in order of time. Returns those that are too brief and scattered to have a place:
/// they are the host's cost of launching.
std::vector<HostPiece> find_host_work(std::vector<HostPiece> pieces, FindingContext& context);

}  // namespace kerf
