#pragma once

#include <vector>

#include "reports/comparison.hpp"
#include "reports/run_report.hpp"

namespace kerf {

/// What differs underneath two timed cases, with what explains most of the change in time first.
/// Traced times are single measurements, so they are given only if `time_changed`.
std::vector<Change> case_changes(const CaseResult& base, const CaseResult& next, bool time_changed);

/// What differs between the machines and the builds.
std::vector<Change> setup_changes(const RunReport& base, const RunReport& next);

}  // namespace kerf
