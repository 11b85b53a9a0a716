#pragma once

#include <string>

#include "reports/run_report.hpp"

namespace kerf {

/// A run for a terminal of 100 columns: the machine, a row for each case, and what went wrong.
std::string to_text(const RunReport& report);

}  // namespace kerf
