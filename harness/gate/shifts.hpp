#pragma once

#include <cstddef>
#include <vector>

#include "reports/interval.hpp"

namespace kerf {

/// A change of level between two points of a series: a step if they are neighbours.
struct Shift {
  std::size_t from = 0;
  std::size_t to = 0;
  double ratio = 1;
  ConfidenceInterval interval;
};

struct SeriesFit {
  /// The fitted time of each point.
  std::vector<double> levels_ns;
  /// Those whose interval lies beyond the threshold, in order.
  std::vector<Shift> shifts;
  /// From the first point to the last.
  Shift whole;
  /// Points of one process each that stand alone above their neighbours. Interference only ever
  /// slows a process down, so they are taken for that, unless they are the last.
  std::vector<std::size_t> spikes;
};

/// Fits flat and sloping pieces to one or more times. `tail` is the chance of a false shift that
/// the whole series may take.
SeriesFit fit_series(const std::vector<LogTime>& points, double threshold, double tail);

/// 1 if the interval lies above the threshold, -1 if it lies as far below 1, else 0.
int direction(const ConfidenceInterval& interval, double threshold);

}  // namespace kerf
