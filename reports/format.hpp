#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kerf {

/// Three significant digits and a unit: "1.23 ms".
std::string format_duration(double ns);
/// With a decimal prefix: format_si(3.04e12, "B/s") is "3.04 TB/s".
std::string format_si(double value, std::string_view unit);
std::string format_bytes(double bytes);
/// "42%", and "0.4%" below ten.
std::string format_percent(double fraction);

/// Users' text made safe for a terminal: each control character becomes a space.
std::string printable(std::string_view text);
/// Characters of UTF-8 text, each taken as one column.
std::size_t display_width(std::string_view text);
/// At most `width` characters, with "..." in place of the middle.
std::string shorten(std::string_view text, std::size_t width);
/// Lines of at most `width` columns, each after `indent` spaces and ending in a newline.
std::string wrap(std::string_view text, std::size_t indent, std::size_t width = 100);
/// `label` in the margin, and `text` wrapped beside it from `column` on.
std::string beside(std::string_view label, std::string_view text, std::size_t column);

/// The indented lines that follow an "unknown name" error: the nearest name, and all of them.
std::string suggest(std::string_view unknown, const std::vector<std::string>& known);

}  // namespace kerf
