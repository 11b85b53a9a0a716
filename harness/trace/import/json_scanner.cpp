#include "harness/trace/import/json_scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "harness/trace/import/limits.hpp"
#include "reports/error.hpp"
#include "reports/format.hpp"
#include "reports/utf8.hpp"

namespace kerf::import {
namespace {

constexpr std::size_t kLookahead = 1024;

bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }
bool is_in(char c, std::string_view set) { return set.find(c) != set.npos; }

std::string_view trimmed(std::string_view text) {
  return {std::ranges::find_if_not(text, is_space), text.end()};
}

[[noreturn]] void fail_cut(std::uint64_t offset) {
  throw InputError(
      fmt::format("the trace is cut short: its JSON stops at byte {}\n"
                  "  hint: let the profiler finish writing, or copy the file again",
                  offset));
}

/// The UTF-16 unit of the \uXXXX at the start of `text`.
std::optional<unsigned> escaped_unit(std::string_view text) {
  if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
  unsigned unit = 0;
  if (std::from_chars(&text[2], text.data() + 6, unit, 16).ptr != text.data() + 6) return {};
  return unit;
}

/// The length of the escape at the start of `text`, or 0 if it is not one.
std::size_t escape_length(std::string_view text) {
  if (text.size() > 1 && is_in(text[1], "\"\\/bfnrt")) return 2;
  const auto unit = escaped_unit(text);
  if (!unit) return 0;
  if (*unit >> 11 != 0xD800 >> 11) return 6;
  const bool paired = *unit < 0xDC00 && escaped_unit(text.substr(6)).value_or(0) >> 10 == 0x37;
  return paired ? 12 : 0;
}

/// Whether `text` starts with a key and its colon, as far as it goes.
bool starts_with_key(std::string_view text) {
  if (!text.starts_with('"')) return text.empty();
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  const auto after = trimmed(text.substr(std::min(end + 1, text.size())));
  return after.empty() || after.front() == ':';
}

}  // namespace

void JsonScanner::fail(std::uint64_t offset, std::string_view problem) {
  throw InputError(fmt::format("damaged JSON at byte {}: {}", offset, problem));
}

bool JsonScanner::at_end() {
  for (auto text = input_.peek(1); !text.empty(); text = input_.peek(1)) {
    const auto rest = trimmed(text);
    input_.skip(text.size() - rest.size());
    if (!rest.empty()) return false;
  }
  return true;
}

char JsonScanner::next() {
  if (at_end()) fail_cut(input_.offset());
  return input_.peek(1).front();
}

bool JsonScanner::take(char mark) {
  if (next() != mark) return false;
  input_.skip(1);
  return true;
}

void JsonScanner::expect(char mark) {
  if (!take(mark)) fail(input_.offset(), fmt::format("expected '{}'", mark));
}

std::string JsonScanner::key() {
  keeping_ = true;
  output_.clear();
  scan_string(Place::key);
  expect(':');
  return output_.substr(1, output_.size() - 2);
}

std::string JsonScanner::value() {
  keeping_ = true;
  output_.clear();
  scan_value();
  return valid_utf8(output_);
}

void JsonScanner::skip_value() {
  keeping_ = false;
  scan_value();
}

void JsonScanner::emit(std::string_view text) {
  if (!keeping_) return;
  if (output_.size() + text.size() > kLimitEventBytes) {
    throw InputError(fmt::format("the event at byte {} is larger than the limit of {}",
                                 input_.offset(), format_bytes(kLimitEventBytes)));
  }
  output_ += text;
}

void JsonScanner::pass(std::size_t bytes) {
  emit(input_.peek(bytes).substr(0, bytes));
  input_.skip(bytes);
}

void JsonScanner::scan_value() {
  // The bracket that closes each open object or array.
  std::string open;
  do {
    if (open.ends_with('}')) {
      scan_string(Place::key);
      expect(':');
      emit(":");
    }
    const char first = next();
    if (first == '{' || first == '[') {
      if (open.size() == kLimitNesting) {
        throw InputError(fmt::format("the JSON is nested too deeply at byte {}: the limit is {}",
                                     input_.offset(), kLimitNesting));
      }
      open += first == '{' ? '}' : ']';
      pass(1);
      if (next() != open.back()) continue;
    } else if (first == '"') {
      scan_string(open.ends_with(']') ? Place::element : Place::member);
    } else {
      scan_scalar();
    }
    for (; !open.empty() && next() == open.back(); open.pop_back()) pass(1);
    if (!open.empty()) {
      expect(',');
      emit(",");
    }
  } while (!open.empty());
}

void JsonScanner::scan_scalar() {
  const auto text = input_.peek(kLookahead).substr(0, kLookahead);
  const auto* end = std::ranges::find_if(
      text, [](char c) { return static_cast<unsigned char>(c) <= ' ' || is_in(c, ",:[]{}\"\\"); });
  if (end == text.begin()) emit("null");
  pass(end - text.begin());
}

void JsonScanner::scan_string(Place place) {
  const auto start = input_.offset();
  expect('"');
  emit("\"");
  for (;;) {
    const auto text = input_.peek(1);
    if (text.empty()) fail_cut(input_.offset());
    const auto* special = std::ranges::find_if(
        text, [](char c) { return c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' '; });
    if (special != text.begin()) {
      pass(special - text.begin());
    } else if (*special == '\\') {
      scan_escape();
    } else if (*special != '"') {
      emit(fmt::format("\\u{:04x}", static_cast<int>(*special)));
      input_.skip(1);
    } else if (quote_closes(place)) {
      return pass(1);
    } else {
      // Running on into the fields of an event would lose that event without a word.
      const auto ahead = input_.peek(kLookahead);
      if (ahead.starts_with("\"ts\"") || ahead.starts_with("\"ph\"")) {
        fail(start, "a string never ends");
      }
      emit("\\");
      pass(1);
    }
  }
}

void JsonScanner::scan_escape() {
  const std::size_t length = escape_length(input_.peek(12));
  if (length == 0) emit("\\");
  pass(std::max<std::size_t>(length, 1));
}

/// A quote ends its string only if what follows could follow a string in that place.
bool JsonScanner::quote_closes(Place place) {
  const auto after = trimmed(input_.peek(kLookahead).substr(1, kLookahead - 1));
  if (after.empty() || place == Place::key) return true;
  const auto then = trimmed(after.substr(1));
  if (after.front() == ',') return place == Place::element || starts_with_key(then);
  return after.front() == (place == Place::element ? ']' : '}') &&
         (then.empty() || is_in(then.front(), ",]}"));
}

}  // namespace kerf::import
