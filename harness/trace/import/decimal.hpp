#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace kerf::import {

/// The number at the start of a JSON token, quoted or not, times 10^`shift` and rounded to an
/// integer. Exact, where a double at the size of the epoch moves in steps of 250 ns.
/// Empty if it is no number, or does not fit.
std::optional<std::int64_t> parse_decimal(std::string_view token, int shift = 0);

}  // namespace kerf::import
