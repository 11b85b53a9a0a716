#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <limits>
#include <string>

namespace kerf {

/// A case passes if `error <= tolerance`, so never with a NaN.
struct Check {
  double error = 0;
  double tolerance = 0;
  /// The norm, and the sample or number of steps if not all were checked.
  std::string method;
};

/// The largest absolute difference between a sequence and a function of its index, or a second
/// sequence. NaN if either holds one, is empty, or their lengths differ.
template <class Actual, class Expected>
double max_error(const Actual& actual, const Expected& expected) {
  if constexpr (std::invocable<const Expected&, std::size_t>) {
    double largest = std::size(actual) == 0 ? std::numeric_limits<double>::quiet_NaN() : 0;
    for (std::size_t i = 0; i < std::size(actual); ++i) {
      const double error =
          std::abs(static_cast<double>(actual[i]) - static_cast<double>(expected(i)));
      if (std::isnan(error)) return error;
      if (error > largest) largest = error;
    }
    return largest;
  } else {
    if (std::size(actual) != std::size(expected)) return std::numeric_limits<double>::quiet_NaN();
    return max_error(actual, [&](std::size_t i) { return expected[i]; });
  }
}

}  // namespace kerf
