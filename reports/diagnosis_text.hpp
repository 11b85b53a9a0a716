#pragma once

#include <string>
#include <vector>

#include "reports/diagnosis.hpp"

namespace kerf {

/// The answer for a terminal: one screen of 100 columns.
std::string to_text(const Diagnosis& diagnosis);

/// The paragraphs that the answer opens with: the whole run and, if there is one, its timeline.
std::vector<std::string> overview(const Diagnosis& diagnosis);

}  // namespace kerf
