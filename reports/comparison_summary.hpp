#pragma once

#include <string>
#include <vector>

#include "reports/comparison.hpp"
#include "reports/history.hpp"
#include "reports/table.hpp"

namespace kerf {

/// A case, and the lines that explain it.
struct Account {
  std::string title;
  std::vector<std::string> lines;
};

/// What the terminal, Markdown and the page show of a comparison or a history, as plain text.
struct GateSummary {
  std::string headline;
  /// The verdict is the first column, and the most serious comes first.
  Table table;
  /// How many of the table's rows, from the top, ask for attention.
  std::size_t notable_rows = 0;
  std::vector<Account> accounts;
  std::vector<std::string> notes;
};

GateSummary summarize(const Comparison& comparison);
GateSummary summarize(const History& history);

/// "slower, +5.0% (+3.1% to +6.9%)".
std::string outcome(const ComparedCase& compared);
/// Its reason and its changes, line by line.
std::vector<std::string> explanation(const ComparedCase& compared);

}  // namespace kerf
