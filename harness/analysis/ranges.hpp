#pragma once

#include <span>
#include <vector>

#include "harness/analysis/finding_context.hpp"

namespace kerf {

/// The ranges in the scopes, by path, each after its parent.
std::vector<RangeSummary> summarise_ranges(std::span<const Scope> scopes);

/// Adds `unsynchronized_range` for the range whose host time hides the most GPU time.
void find_unsynchronized_range(FindingContext& context);

}  // namespace kerf
