#pragma once

#include <string>
#include <string_view>

#include "harness/trace/import/input.hpp"

namespace kerf::import {

/// Walks JSON of any size a value at a time, and mends what Kineto is known to get wrong: raw
/// quotes, backslashes, control characters and stray bytes in strings, and values left out.
/// Sound JSON passes through with its meaning unchanged.
class JsonScanner {
 public:
  explicit JsonScanner(Input& input) : input_(input) {}

  /// The next character after white space, left unread. Throws if the text has ended.
  char next();
  /// Reads `mark` if it comes next.
  bool take(char mark);
  void expect(char mark);
  /// Only white space is left.
  bool at_end();

  /// Reads a key and its colon. Escapes stay as written.
  std::string key();
  /// Reads one value, and gives its mended text.
  std::string value();
  void skip_value();

  /// Throws InputError: the text is damaged at `offset`.
  [[noreturn]] static void fail(std::uint64_t offset, std::string_view problem);

 private:
  enum class Place : std::uint8_t { key, member, element };

  void scan_value();
  void scan_scalar();
  void scan_string(Place place);
  void scan_escape();
  bool quote_closes(Place place);
  /// Moves `bytes` from the input to the output.
  void pass(std::size_t bytes);
  void emit(std::string_view text);

  Input& input_;
  std::string output_;
  bool keeping_ = false;
};

}  // namespace kerf::import
