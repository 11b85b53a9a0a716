#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace kerf::import {

// docs/traces.md states these.

/// Of a file, and of the text that a gzipped one holds.
inline constexpr std::uint64_t kLimitBytes = 500'000'000'000;
/// The analysis numbers records with 32 bits.
inline constexpr std::size_t kLimitRecords = 1'000'000'000;
inline constexpr std::size_t kLimitEventBytes = 32'000'000;
inline constexpr std::size_t kLimitNesting = 500;
/// The year 2096. The difference of any two times then fits in 64 bits.
inline constexpr std::int64_t kLimitTimeNs = 4'000'000'000'000'000'000;
inline constexpr std::int64_t kLimitDurationNs = std::int64_t{100} * 86'400 * 1'000'000'000;

/// Whether a grid or block could have been launched, so that its volume fits in 64 bits.
inline bool is_launch_shape(const std::array<std::int64_t, 3>& shape) {
  return shape[0] > 0 && shape[0] <= INT32_MAX && shape[1] > 0 && shape[1] <= UINT16_MAX &&
         shape[2] > 0 && shape[2] <= UINT16_MAX;
}

}  // namespace kerf::import
