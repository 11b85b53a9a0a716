#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace kerf {

/// A number as C, Python or Fortran prints it: 1e-3, 1.0D+00, 1.5-100, NaN, Infinity.
std::optional<double> parse_number(std::string_view text);

struct NumberTable {
  std::vector<double> values;
  /// The numbers on each line; 0 if the lines differ.
  std::size_t columns = 0;
};

/// The numbers in a program's text output, in order. Lines that start with a word or a comment
/// sign are headers. Throws InputError, with the line, where the meaning is in doubt.
NumberTable parse_numbers(std::string_view text);

}  // namespace kerf
