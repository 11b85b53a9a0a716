#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "reports/table.hpp"
#include "reports/tables/precision_rows.hpp"

namespace kerf {

inline constexpr double kDefaultMostError = 1e-3;

/// FP64 against the other precisions and, given several devices, each against the first.
struct PrecisionTable {
  /// For people: rounded, with units, and without columns that are empty throughout.
  Table table;
  /// The leading columns that name a row.
  std::size_t key_columns = 1;
  /// The reason for each mark.
  std::vector<std::string> footnotes;
  /// What a paper must state.
  std::vector<std::string> method;
  /// For programs: the same rows unrounded, with the marks and the method in columns.
  Table data;
};

PrecisionTable precision_table(std::span<const NamedReport> reports,
                               double most_error = kDefaultMostError);

/// Folds the columns into several blocks if they are wider than `width`.
std::string to_text(const PrecisionTable& table, std::size_t width);
std::string to_markdown(const PrecisionTable& table);
/// Compiles alone, and can be \input by a document.
std::string to_latex(const PrecisionTable& table);

}  // namespace kerf
