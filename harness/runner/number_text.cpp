#include "harness/runner/number_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include "reports/error.hpp"
#include "reports/format.hpp"

namespace kerf {
namespace {

constexpr std::size_t kMostRepeats = std::size_t{1} << 28;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_separator(char c) {
  return is_blank(c) || c == ',' || c == ';' || c == '(' || c == ')' || c == '[' || c == ']' ||
         c == '"' || c == '|';
}

[[noreturn]] void refuse_commas() {
  throw InputError(
      "the commas may be decimal commas or separators\n"
      "  hint: run the program with \"env\": {\"LC_ALL\": \"C\"}");
}

/// As in "1,5;2,5": semicolons between the fields, and at most one comma in each.
bool has_decimal_commas(std::string_view line) {
  if (line.find(';') >= line.find_last_not_of("; \t") ||
      line.find_first_of("[(.") != std::string_view::npos)
    return false;
  int commas = 0;
  return std::ranges::none_of(
      line, [&](char c) { return (commas = c == ';' ? 0 : commas + (c == ',' ? 1 : 0)) > 1; });
}

/// Turns decimal commas into points where semicolons show that they are such, and an empty field,
/// which is how pandas writes one, into a NaN. Throws for "1,5 2,5", which could mean either.
void settle_commas(std::string& line) {
  if (line.find(',') == std::string::npos) return;
  if (has_decimal_commas(line)) {
    std::ranges::replace(line, ',', '.');
    return;
  }
  std::string filled = line.starts_with(',') ? "nan" : "";
  const std::size_t last_field = line.find_last_not_of(", \t");
  for (std::size_t i = 0; i < line.size(); ++i) {
    filled += line[i];
    if (line[i] == ',' && i < last_field && line[i + 1] == ',') filled += "nan";
  }
  line = std::move(filled);
  bool comma_in_digits = false;
  bool blank_separates = false;
  for (std::size_t i = 1; i + 1 < line.size(); ++i) {
    if (!is_digit(line[i - 1])) continue;
    comma_in_digits |= line[i] == ',' && is_digit(line[i + 1]);
    const auto next = line.find_first_not_of(" \t", i);
    blank_separates |= next != i && next != std::string::npos && !is_separator(line[next]);
  }
  if (comma_in_digits && blank_separates && line.find('.') == std::string::npos) refuse_commas();
}

/// Appends a field's value; false if it is a word.
bool add_field(std::string_view field, std::vector<double>& values) {
  if (const auto number = parse_number(field)) {
    values.push_back(*number);
    return true;
  }
  // In a fixed format, a minus sign may take the one blank between two numbers.
  for (std::size_t at = 1; at < field.size() && field.size() < 4096; ++at) {
    if (field[at] != '-' || !is_digit(field[at - 1]) ||
        field.find('.', at) == std::string_view::npos)
      continue;
    return add_field(field.substr(0, at), values) && add_field(field.substr(at), values);
  }
  // Fortran's list-directed output writes 3*0.0 for three zeros.
  std::size_t count = 0;
  const auto [star, error] = std::from_chars(field.begin(), field.end(), count);
  if (error != std::errc{} || star == field.end() || *star != '*') return false;
  const auto repeated = parse_number({star + 1, field.end()});
  if (!repeated || values.size() + std::min(count, kMostRepeats) >= kMostRepeats) return false;
  values.insert(values.end(), count, *repeated);
  return true;
}

void add_line(std::string& line, std::vector<double>& values) {
  line.erase(std::min(line.size(), line.find_first_of("#!%")));
  const auto first = std::ranges::find_if_not(line, is_separator);
  const std::string_view lead(first, std::find_if(first, line.end(), is_separator));
  const std::size_t before = values.size();
  // Stars that fill a line are a rule; beside numbers they are a value that overflowed.
  const bool overflowed = lead.starts_with("***") && std::ranges::any_of(line, is_digit) &&
                          line.find_first_not_of("*0123456789.+-eEdD \t,") == std::string::npos;
  if (!overflowed && (lead.empty() || !add_field(lead, values))) return;
  values.resize(before);
  settle_commas(line);
  for (auto start = std::ranges::find_if_not(line, is_separator); start != line.end();) {
    const auto end = std::find_if(start, line.end(), is_separator);
    const std::string_view field(start, end);
    if (!add_field(field, values)) {
      // Before the data, a line such as "128 x 128 cells" is a header too.
      const bool overflow = field.find("***") != std::string_view::npos;
      if (before == 0 && !overflow) return values.clear();
      throw InputError(fmt::format("\"{}\" is not a number{}", shorten(printable(field), 40),
                                   overflow ? ": a value overflowed its Fortran format" : ""));
    }
    start = std::find_if_not(end, line.end(), is_separator);
  }
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc::invalid_argument) return std::nullopt;
  if (end == text.end()) {
    return error == std::errc{} ? value : std::strtod(std::string(text).c_str(), nullptr);
  }
  // Fortran writes D or Q for E, and drops the letter when the exponent has three digits.
  const std::string_view digits(text.begin(), end);
  std::string_view exponent(end, text.end());
  if (std::string_view("dDqQ").find(exponent.front()) != std::string_view::npos) {
    exponent.remove_prefix(1);
  } else if (exponent.size() != 4 || exponent.find_first_of("+-") != 0 ||
             digits.find('.') == std::string_view::npos) {
    return std::nullopt;
  }
  if (exponent.empty() || !is_digit(exponent.back()) ||
      digits.find_first_of("eE") != std::string_view::npos) {
    return std::nullopt;
  }
  const auto spelled = fmt::format("{}e{}", digits, exponent);
  char* stop = nullptr;
  value = std::strtod(spelled.c_str(), &stop);
  return *stop == '\0' ? std::optional(value) : std::nullopt;
}

NumberTable parse_numbers(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  NumberTable table;
  auto& values = table.values;
  bool every_line_is_one_decimal = true;
  std::string line;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const auto* end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
    line.assign(text.begin(), end);
    text.remove_prefix(line.size());
    text.remove_prefix(std::min<std::size_t>(text.size(), text.starts_with("\r\n") ? 2 : 1));
    const std::size_t before = values.size();
    try {
      add_line(line, values);
    } catch (const InputError& error) {
      throw InputError(fmt::format("line {}: {}", number, error.what()));
    }
    const std::size_t width = values.size() - before;
    if (width == 0) continue;
    table.columns = before == 0 || width == table.columns ? width : 0;
    const auto comma = line.find(',');
    every_line_is_one_decimal &= width == 2 && comma != std::string::npos &&
                                 is_digit(line[comma + 1]) &&
                                 line.find_first_of(".([n") == std::string::npos;
  }
  if (!values.empty() && every_line_is_one_decimal) refuse_commas();
  return table;
}

}  // namespace kerf
