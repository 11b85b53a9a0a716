#pragma once

#include <concepts>
#include <cstdint>

#include "workloads/common/portable.hpp"

namespace kerf {

constexpr auto divide_up(std::integral auto count, std::integral auto by) {
  return (count + by - 1) / by;
}

/// Noise that needs no state: SplitMix64 without its last shift, so use the high bits.
KERF_HOST_DEVICE std::uint64_t split_mix(std::uint64_t index) {
  std::uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
  return (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
}

}  // namespace kerf
