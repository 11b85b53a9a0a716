#pragma once

#include <string_view>

namespace kerf::assets {

// The build fills these in from assets.cpp.in.

extern const std::string_view kStyle;
extern const std::string_view kScript;
/// Empty if kerf was built without Chart.js.
extern const std::string_view kChartLibrary;

}  // namespace kerf::assets
