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

}  // namespace kerf
