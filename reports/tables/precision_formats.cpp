#include <algorithm>

#include "reports/format.hpp"
#include "reports/tables/precision_table.hpp"

namespace kerf {
namespace {

/// What \scriptsize fits on a page of LaTeX's article class. A tabular cannot break across pages.
constexpr std::size_t kLatexWidth = 88;
constexpr std::size_t kLatexRows = 50;

std::vector<std::string> notes_of(const PrecisionTable& table) {
  auto notes = table.footnotes;
  notes.insert(notes.end(), table.method.begin(), table.method.end());
  return notes;
}

/// Lines of a block that hold nothing but their key say nothing, unless the block is the first.
std::vector<Table> blocks_of(const PrecisionTable& table, std::size_t width) {
  auto blocks = fold(table.table, table.key_columns, width);
  const auto is_bare = [&](const std::vector<std::string>& row) {
    return std::all_of(row.begin() + static_cast<std::ptrdiff_t>(table.key_columns), row.end(),
                       [](const std::string& cell) { return cell.empty() || cell == "-"; });
  };
  for (std::size_t b = 1; b < blocks.size(); ++b) std::erase_if(blocks[b].rows, is_bare);
  return blocks;
}

}  // namespace

std::string to_text(const PrecisionTable& table, std::size_t width) {
  constexpr std::size_t kNeverShorten = 1 << 20;
  std::string text;
  for (const Table& block : blocks_of(table, width)) text += to_text(block, kNeverShorten) + '\n';
  for (const auto& note : notes_of(table)) {
    text += wrap(note, 2, std::min<std::size_t>(width, 100)).substr(2);
  }
  return text;
}

std::string to_markdown(const PrecisionTable& table) {
  std::string text = to_markdown(table.table) + '\n';
  for (const auto& note : notes_of(table)) text += "- " + escape_markdown(note) + '\n';
  return text;
}

std::string to_latex(const PrecisionTable& table) {
  std::string text = R"(% Compiles alone. Inside a document, \input it; it needs no package.
\def\kerfend{}
\expandafter\ifx\csname @nodocument\endcsname\relax\else
  \def\kerfend{\end{document}}\documentclass{article}\begin{document}\fi
{\scriptsize\setlength{\tabcolsep}{3pt}\setlength{\parindent}{0pt}\raggedright
)";
  for (const Table& block : blocks_of(table, kLatexWidth)) {
    for (std::size_t row = 0; row < block.rows.size(); row += kLatexRows) {
      const auto rows =
          std::span(block.rows).subspan(row, std::min(kLatexRows, block.rows.size() - row));
      text += to_latex(Table{block.columns, {rows.begin(), rows.end()}}) + "\\par\\medskip\n";
    }
  }
  for (const auto& note : notes_of(table)) text += escape_latex(note) + "\\par\n";
  return text + "}\\kerfend\n";
}

}  // namespace kerf
