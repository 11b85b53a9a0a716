#pragma once

#include <optional>
#include <vector>

#include "reports/page/chart.hpp"
#include "reports/run_report.hpp"

namespace kerf {

/// One chart for each workload and problem: time against the parameter that the run swept, or, if
/// it swept none, the times of its variants side by side if there are several.
std::vector<Chart> time_charts(const RunReport& report);

/// Empty without measured ceilings, or without any case whose flops and bytes are known.
std::optional<Chart> roofline(const RunReport& report);

}  // namespace kerf
