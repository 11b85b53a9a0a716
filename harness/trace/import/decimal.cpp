#include "harness/trace/import/decimal.hpp"

#include <algorithm>
#include <charconv>

namespace kerf::import {
namespace {

std::string_view take_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  const auto digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

bool take(std::string_view& text, char mark) {
  const bool found = text.starts_with(mark);
  if (found) text.remove_prefix(1);
  return found;
}

}  // namespace

std::optional<std::int64_t> parse_decimal(std::string_view token, int shift) {
  take(token, '"');
  const bool negative = take(token, '-');
  const auto whole = take_digits(token);
  const auto fraction = take(token, '.') ? take_digits(token) : std::string_view();
  if (whole.empty()) return std::nullopt;
  if (take(token, 'e') || take(token, 'E')) {
    take(token, '+');
    std::int8_t exponent = 0;
    const auto [end, error] = std::from_chars(token.begin(), token.end(), exponent);
    if (error != std::errc()) return std::nullopt;
    token = {end, token.end()};
    shift += exponent;
  }
  if (!token.empty() && token.front() != '"' && token.front() > ' ') return std::nullopt;

  const auto digit = [&](std::ptrdiff_t place) {
    if (place < std::ssize(whole)) return whole[place] - '0';
    place -= std::ssize(whole);
    return place < std::ssize(fraction) ? fraction[place] - '0' : 0;
  };
  const std::ptrdiff_t places = std::ssize(whole) + shift;
  std::int64_t value = 0;
  for (std::ptrdiff_t place = 0; place < places; ++place) {
    if (value >= INT64_MAX / 10) return std::nullopt;
    value = value * 10 + digit(place);
  }
  if (places >= 0 && digit(places) >= 5) ++value;
  return negative ? -value : value;
}

}  // namespace kerf::import
