#pragma once

#include <string>
#include <vector>

#include "reports/tables/precision_rows.hpp"

namespace kerf {

/// A reason not to take a row at its face value.
struct Mark {
  /// A few words, for the row.
  std::string label;
  /// A sentence without its full stop, for under the table.
  std::string reason;
  /// The reason holds figures or text of this row's own.
  bool is_particular = false;
};

/// An answer is inaccurate if its relative L2 error is above `most_error`.
std::vector<Mark> marks_of(const PrecisionRows& table, const PrecisionRow& row, double most_error);

}  // namespace kerf
