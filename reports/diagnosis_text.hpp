#pragma once

#include <string>

#include "reports/diagnosis.hpp"

namespace kerf {

/// The answer for a terminal: one screen of 100 columns.
std::string to_text(const Diagnosis& diagnosis);

}  // namespace kerf
