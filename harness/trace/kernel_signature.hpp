#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace kerf {

/// One possibly qualified name or number in a signature. `a::b<c>::d` is the terms d and c.
struct Term {
  /// Its last part. For a lambda, the function or class that holds it.
  std::string_view word;
  /// The parts before `word`, outermost first.
  std::vector<std::string_view> scopes;
  /// For a lambda, its number and those of the lambdas around it.
  std::vector<std::string_view> lambda_numbers;
  /// For a lambda, the type of its first parameter.
  std::string_view lambda_parameter;
  /// Brackets of any kind around it.
  std::uint32_t depth = 0;
  /// It stands in some function's list of parameters.
  bool is_parameter = false;
};

/// A demangled function, as views of its text.
struct Signature {
  Term function;
  /// Its template arguments and parameters at every depth, in the order written.
  std::vector<Term> terms;
};

/// Reads the spellings of both GCC's and NVIDIA's demanglers. Empty if `text` is not C++.
std::optional<Signature> parse_signature(std::string_view text);

}  // namespace kerf
