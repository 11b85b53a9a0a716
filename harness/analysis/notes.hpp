#pragma once

#include <string>
#include <vector>

#include "harness/analysis/diagnose.hpp"
#include "harness/analysis/timeline.hpp"

namespace kerf {

/// Why a trace has no GPU work, to follow its name.
std::string why_no_work(const Trace& trace);

/// What limits the diagnosis: faults of the traces, time with no explanation, checks not made.
std::vector<std::string> write_notes(std::span<const Trace> traces,
                                     std::span<const TimelineAnalysis> analyses,
                                     const Diagnosis& diagnosis);

}  // namespace kerf
