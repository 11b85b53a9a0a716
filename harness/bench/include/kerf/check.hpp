#pragma once

#include <cmath>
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

/// The largest absolute difference of two sequences: NaN if either holds one or lengths differ.
template <class Actual, class Expected>
double max_error(const Actual& actual, const Expected& expected) {
  if (std::size(actual) != std::size(expected)) return std::numeric_limits<double>::quiet_NaN();
  double largest = 0;
  for (std::size_t i = 0; i < std::size(actual); ++i) {
    const double error =
        std::abs(static_cast<double>(actual[i]) - static_cast<double>(expected[i]));
    if (std::isnan(error)) return error;
    if (error > largest) largest = error;
  }
  return largest;
}

}  // namespace kerf
