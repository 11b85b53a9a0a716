#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kerf {

enum class Align : std::uint8_t { left, right };

struct Column {
  std::string title;
  Align align = Align::left;
};

/// Cells hold plain text. Each renderer escapes it for its own format.
struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;
};

/// Aligned columns. The widest left-aligned ones are shortened until a row fits in `width`.
std::string to_text(const Table& table, std::size_t width = 100);

/// Text that Markdown shows as it is: no markup, HTML, link or mention.
std::string escape_markdown(std::string_view text);
std::string to_markdown(const Table& table);

/// RFC 4180. Left-aligned columns are text: a cell there that a spreadsheet would take for a
/// formula, a number or a date gets an apostrophe in front.
std::string to_csv(const Table& table);

/// Text that plain LaTeX sets as it is. A character that its default fonts lack becomes [U+XXXX].
std::string escape_latex(std::string_view text);
/// A `tabular` that needs no package.
std::string to_latex(const Table& table);

/// Safe between tags and inside a quoted attribute.
std::string escape_html(std::string_view text);
std::string to_html(const Table& table);

/// Splits a table that is wider than `width` into narrower ones, with nothing shortened. Each
/// starts with the first `key_columns`.
std::vector<Table> fold(const Table& table, std::size_t key_columns, std::size_t width);

}  // namespace kerf
