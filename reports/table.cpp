#include "reports/table.hpp"

#include <algorithm>
#include <numeric>

#include "reports/format.hpp"

namespace kerf {
namespace {

constexpr std::size_t kGutter = 2;
constexpr std::size_t kNarrowestShortened = 16;

std::vector<std::string> titles(const Table& table) {
  std::vector<std::string> row;
  row.reserve(table.columns.size());
  for (const auto& column : table.columns) row.push_back(column.title);
  return row;
}

std::vector<std::size_t> column_widths(const Table& table, std::size_t width) {
  std::vector<std::size_t> widths;
  for (std::size_t c = 0; c < table.columns.size(); ++c) {
    std::size_t widest = display_width(table.columns[c].title);
    for (const auto& row : table.rows) widest = std::max(widest, display_width(row.at(c)));
    widths.push_back(std::min(widest, width));
  }
  const auto shrinkable = [&](const std::size_t& column) {
    return table.columns[&column - widths.data()].align == Align::left ? column : 0;
  };
  while (std::accumulate(widths.begin(), widths.end(), kGutter * widths.size()) > width + kGutter) {
    auto& widest = *std::ranges::max_element(widths, {}, shrinkable);
    if (shrinkable(widest) <= kNarrowestShortened) break;
    --widest;
  }
  return widths;
}

}  // namespace

std::string to_text(const Table& table, std::size_t width) {
  const auto widths = column_widths(table, width);
  std::string text;
  const auto add = [&](const std::vector<std::string>& row) {
    std::string line;
    for (std::size_t c = 0; c < widths.size(); ++c) {
      const auto cell = shorten(printable(row[c]), widths[c]);
      const std::string padding(widths[c] - std::min(widths[c], display_width(cell)), ' ');
      line += table.columns[c].align == Align::left ? cell + padding : padding + cell;
      line.append(kGutter, ' ');
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  };
  add(titles(table));
  for (const auto& row : table.rows) add(row);
  return text;
}

std::string escape_markdown(std::string_view text) {
  std::string escaped;
  const auto safe = printable(text);
  for (std::size_t i = 0; i < safe.size(); ++i) {
    const std::string_view rest = std::string_view(safe).substr(i);
    if (std::string_view("\\`*_[]<>|&~$!#").find(safe[i]) != std::string_view::npos)
      escaped += '\\';
    escaped += safe[i];
    // GitHub links mentions, references and addresses even when escaped; a word joiner stops it.
    if (safe[i] == '@' || safe[i] == '#' || rest.starts_with("://") || rest.starts_with("www.")) {
      escaped += "&#8288;";
    }
  }
  return escaped;
}

std::string to_markdown(const Table& table) {
  std::string text;
  const auto add = [&](const std::vector<std::string>& row) {
    for (const auto& cell : row) text += "| " + escape_markdown(cell) + ' ';
    text += "|\n";
  };
  add(titles(table));
  for (const auto& column : table.columns) text += column.align == Align::left ? "|---" : "|--:";
  text += "|\n";
  for (const auto& row : table.rows) add(row);
  return text;
}

}  // namespace kerf
