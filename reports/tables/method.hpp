#pragma once

#include <string>
#include <vector>

#include "reports/tables/precision_rows.hpp"

namespace kerf {

/// How the table's figures were got: the norm, the repeats, the devices and the compilers.
std::vector<std::string> method_of(const PrecisionRows& table);

/// The device, its driver, the compiler with its fast-math setting, and the commit, in a sentence.
std::string describe_setup(const RunReport& report);

}  // namespace kerf
