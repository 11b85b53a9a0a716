#include "reports/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <map>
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

std::size_t widest_cell(const Table& table, std::size_t column) {
  std::size_t widest = display_width(table.columns[column].title);
  for (const auto& row : table.rows) widest = std::max(widest, display_width(row.at(column)));
  return widest;
}

std::vector<std::size_t> column_widths(const Table& table, std::size_t width) {
  std::vector<std::size_t> widths;
  for (std::size_t c = 0; c < table.columns.size(); ++c) {
    widths.push_back(std::min(widest_cell(table, c), width));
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

std::string csv_cell(std::string_view cell, Align align) {
  std::string text = printable(cell);
  const auto first = text.find_first_not_of(' ');
  if (align == Align::left && first != text.npos &&
      (std::string_view("=+-@'").find(text[first]) != text.npos ||
       text.find_first_not_of("0123456789 .,:/%+-eE") == text.npos)) {
    text = fmt::format("'{}", text);
  }
  // A spreadsheet may also split at semicolons.
  if (text.find_first_of("\",;") == text.npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

/// Takes the character at the start of `text`, which is not ASCII.
std::string take_latex_character(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = std::min<std::size_t>(std::countl_one(lead), text.size());
  std::uint32_t code = lead & (0x7F >> length);
  for (const char byte : text.substr(1, length - 1)) code = code << 6 | (byte & 0x3F);
  const std::string bytes(text.substr(0, length));
  text.remove_prefix(length);
  // Latin-1 letters and the micro sign; eth and thorn are not in the default fonts.
  const bool is_letter =
      code >= 0xC0 && code <= 0xFF && (code | 0x20) != 0xF0 && (code | 0x20) != 0xFE;
  return length == 2 && (is_letter || code == 0xB5) ? bytes : fmt::format("{{[}}U+{:04X}]", code);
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

std::string to_csv(const Table& table) {
  std::string text;
  const auto add = [&](const std::vector<std::string>& row, bool is_header) {
    for (std::size_t c = 0; c < row.size(); ++c) {
      if (c > 0) text += ',';
      text += csv_cell(row[c], is_header ? Align::left : table.columns[c].align);
    }
    text += "\r\n";
  };
  add(titles(table), true);
  for (const auto& row : table.rows) add(row, false);
  return text;
}

std::string escape_latex(std::string_view text) {
  // Braces keep [ and * from joining the \\ before a row, and the rest from forming ligatures.
  static const std::map<char, std::string_view> spelled = {{'\\', R"(\textbackslash{})"},
                                                           {'^', R"(\textasciicircum{})"},
                                                           {'~', R"(\textasciitilde{})"},
                                                           {'<', R"(\textless{})"},
                                                           {'>', R"(\textgreater{})"},
                                                           {'|', R"(\textbar{})"},
                                                           {'"', R"(\texttt{"})"},
                                                           {'[', "{[}"},
                                                           {'*', "{*}"},
                                                           {'`', R"(\`{})"}};
  const std::string safe = printable(text);
  std::string escaped;
  for (std::string_view rest = safe; !rest.empty();) {
    const char c = rest.front();
    if ((c & 0x80) != 0) {
      escaped += take_latex_character(rest);
      continue;
    }
    rest.remove_prefix(1);
    if (std::string_view("#$%&_{}").find(c) != std::string_view::npos) escaped += '\\';
    escaped += spelled.contains(c) ? spelled.at(c) : std::string_view(&c, 1);
    if ((c == '-' || c == '\'') && rest.starts_with(c)) escaped += "{}";
  }
  return escaped;
}

std::string to_latex(const Table& table) {
  std::string text = R"(\begin{tabular}{)";
  for (const auto& column : table.columns) text += column.align == Align::left ? 'l' : 'r';
  text += "}\n\\hline\n";
  const auto add = [&](std::vector<std::string> row) {
    std::ranges::transform(row, row.begin(), escape_latex);
    text += fmt::format("{} \\\\\n", fmt::join(row, " & "));
  };
  add(titles(table));
  text += "\\hline\n";
  std::ranges::for_each(table.rows, add);
  return text + "\\hline\n\\end{tabular}\n";
}

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    const bool is_special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    escaped += is_special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

std::string to_html(const Table& table) {
  std::string text = "<table><thead>";
  const auto add = [&](const std::vector<std::string>& row, std::string_view tag) {
    text += "<tr>";
    for (std::size_t c = 0; c < row.size(); ++c) {
      const auto* style = table.columns[c].align == Align::right ? " class=\"number\"" : "";
      text += fmt::format("<{0}{1}>{2}</{0}>", tag, style, escape_html(row[c]));
    }
    text += "</tr>\n";
  };
  add(titles(table), "th");
  text += "</thead><tbody>";
  for (const auto& row : table.rows) add(row, "td");
  return text + "</tbody></table>\n";
}

std::vector<Table> fold(const Table& table, std::size_t key_columns, std::size_t width) {
  if (table.columns.size() <= key_columns) return {table};
  std::vector<Table> parts;
  std::size_t used = 0;
  const auto copy = [&](std::size_t column) {
    Table& part = parts.back();
    part.columns.push_back(table.columns[column]);
    for (std::size_t r = 0; r < table.rows.size(); ++r) {
      part.rows[r].push_back(table.rows[r][column]);
    }
    used += widest_cell(table, column) + kGutter;
  };
  for (std::size_t c = key_columns; c < table.columns.size(); ++c) {
    if (parts.empty() || used + widest_cell(table, c) > width) {
      parts.emplace_back().rows.resize(table.rows.size());
      used = 0;
      for (std::size_t key = 0; key < key_columns; ++key) copy(key);
    }
    copy(c);
  }
  return parts;
}

}  // namespace kerf
