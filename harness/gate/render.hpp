#pragma once

#include <string>

#include "reports/comparison.hpp"
#include "reports/history.hpp"

namespace kerf {

std::string to_text(const Comparison& comparison);
/// For a pull request or a job summary. It stays within the 65,536 characters of a comment.
std::string to_markdown(const Comparison& comparison);
std::string to_junit(const Comparison& comparison);

std::string to_text(const History& history);
std::string to_markdown(const History& history);

}  // namespace kerf
