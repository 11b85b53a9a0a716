#pragma once

#include <algorithm>
#include <cstddef>

#include "workloads/weno/grid.hpp"

namespace kerf::weno {

/// A larger grid takes several parent launches in turn, which bounds the pending children.
inline constexpr std::size_t kMostParents = 49152;

/// A bound on what the device runtime sets aside for each pending child: 8.2 kB in CUDA 13.0.
inline constexpr double kBytesPerChild = 10240;

/// The parents of both axes run at once.
constexpr std::size_t most_pending_children(const Grid& grid) {
  return 2 * std::min(grid.points(), kMostParents);
}

}  // namespace kerf::weno
