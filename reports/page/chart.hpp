#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/json_fwd.hpp"

namespace kerf {

struct Axis {
  std::string title;
  /// "ns", "ratio", or a unit that takes decimal prefixes.
  std::string unit;
  bool is_logarithmic = false;
  /// If there are any, a coordinate is an index into them.
  std::vector<std::string> categories;
};

struct Point {
  double x = 0;
  double y = 0;
  /// An interval along y, or along x if y has categories.
  std::optional<double> low;
  std::optional<double> high;
  std::string label;
};

struct Series {
  std::string name;
  /// "line", "points", "steps", or "guide" for a thin grey line.
  std::string style;
  /// Picks the colour and the marker.
  int colour = 0;
  /// Picks the dashes; from 1 on, markers are hollow.
  int dash = 0;
  std::vector<Point> points;
};

struct Chart {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Series> series;
};

KERF_DECLARE_JSON(Axis);
KERF_DECLARE_JSON(Point);
KERF_DECLARE_JSON(Series);
KERF_DECLARE_JSON(Chart);

}  // namespace kerf
