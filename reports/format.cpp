#include "reports/format.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

namespace kerf {
namespace {

std::string scaled(double value, std::initializer_list<std::string_view> prefixes,
                   std::string_view unit) {
  const auto* prefix = prefixes.begin();
  for (; std::abs(value) >= 999.5 && prefix + 1 != prefixes.end(); ++prefix) value /= 1000;
  const double size = std::abs(value);
  const bool whole = prefix == prefixes.begin() && value == std::round(value);
  const int decimals = whole || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}{}", value, decimals, *prefix, unit);
}

bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

/// The offset of the character numbered `index`.
std::size_t offset_of(std::string_view text, std::size_t index) {
  std::size_t offset = 0;
  for (; offset < text.size(); ++offset) {
    if (starts_character(text[offset]) && index-- == 0) break;
  }
  return offset;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const bool same = std::tolower(static_cast<unsigned char>(letter)) == b[j];
      const std::size_t best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = row[j + 1];
      row[j + 1] = best;
    }
  }
  return row.back();
}

}  // namespace

std::string format_duration(double ns) { return scaled(ns, {"n", "u", "m", ""}, "s"); }

std::string format_si(double value, std::string_view unit) {
  return scaled(value, {"", "k", "M", "G", "T", "P", "E"}, unit);
}

std::string format_bytes(double bytes) { return format_si(bytes, "B"); }

std::string format_percent(double fraction) {
  const bool small = fraction != 0 && std::abs(fraction) < 0.0995;
  return fmt::format("{:.{}f}%", fraction * 100, small ? 1 : 0);
}

std::string printable(std::string_view text) {
  std::string safe(text);
  for (std::size_t i = 0; i < safe.size(); ++i) {
    const auto byte = static_cast<unsigned char>(safe[i]);
    if (byte < 0x20 || byte == 0x7F) safe[i] = ' ';
    // U+0080 to U+009F: terminals obey these too.
    if (byte == 0xC2 && i + 1 < safe.size() && (safe[i + 1] & 0xE0) == 0x80) safe[i + 1] = '\xA0';
  }
  return safe;
}

std::size_t display_width(std::string_view text) {
  return std::count_if(text.begin(), text.end(), starts_character);
}

std::string shorten(std::string_view text, std::size_t width) {
  const std::size_t length = display_width(text);
  if (length <= width) return std::string(text);
  const std::size_t kept = width - std::min<std::size_t>(width, 3);
  return fmt::format("{}...{}", text.substr(0, offset_of(text, kept - kept / 2)),
                     text.substr(offset_of(text, length - kept / 2)));
}

std::string wrap(std::string_view text, std::size_t indent, std::size_t width) {
  std::istringstream words(printable(text));
  std::string lines;
  std::size_t column = 0;
  for (std::string word; words >> word;) {
    const std::size_t length = display_width(word);
    if (column > 0 && column + 1 + length > width) {
      lines += '\n';
      column = 0;
    }
    const std::size_t gap = column == 0 ? indent : 1;
    lines.append(gap, ' ').append(word);
    column += gap + length;
  }
  return lines + '\n';
}

std::string beside(std::string_view label, std::string_view text, std::size_t column) {
  auto lines = wrap(text, column);
  const std::size_t width = display_width(label);
  if (lines.size() == 1) return printable(label) + '\n';
  if (width >= column) return printable(label) + '\n' + lines;
  return lines.replace(0, width, printable(label));
}

std::string suggest(std::string_view unknown, const std::vector<std::string>& known) {
  std::string lines = fmt::format("\n  available: {}", fmt::join(known, ", "));
  const auto distance = [&](const std::string& name) { return edit_distance(unknown, name); };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest != known.end() && distance(*nearest) <= (nearest->size() + 1) / 2) {
    lines = fmt::format("\n  did you mean \"{}\"?{}", *nearest, lines);
  }
  return lines;
}

}  // namespace kerf
