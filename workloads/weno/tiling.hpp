#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "workloads/weno/grid.hpp"

// How the `tuned` kernel cuts a grid into tiles, one for each block, and a tile's lines into runs
// of points, one for each thread and component.

namespace kerf::weno {

inline constexpr int kTileThreads = 128;
inline constexpr int kThreadsPerComponent = kTileThreads / kComponents;
inline constexpr int kPointsPerThread = 4;
/// Blocks that share a multiprocessor, so that some compute while others wait for memory.
inline constexpr int kResidentTiles = 3;
/// Shared memory holds the state, both velocities and the pressure of each point. As the count
/// is odd, neighbouring points lie in different banks.
inline constexpr int kRecordValues = kComponents + 3;

/// Longer runs gain little, and would slow the search.
inline constexpr int kLongestRun = 32;
inline constexpr int kNoAxis = -1;

/// The length of a table's rows, which finds an index's place with no division.
struct RowLength {
  struct Place {
    int column;
    int row;
  };

  int value = 1;
  std::uint32_t inverse = 0;

  constexpr RowLength() = default;
  constexpr explicit RowLength(int length) : value(length), inverse((1U << 31) / length + 1) {}

  /// Exact while `index * value` is below 2^31.
  [[nodiscard]] constexpr Place place(int index) const {
    const int row = static_cast<int>(std::uint64_t{2U * index} * inverse >> 32);
    return {index - row * value, row};
  }
};

struct TileAxis {
  RowLength points;
  /// Zero on an axis that is folded, or not swept.
  int ghosts = 0;
  int run_length = 1;
  /// Of one component, in all of the tile's lines along this axis.
  int runs = 0;
};

struct Tiling {
  std::array<TileAxis, 2> axes;
  /// On a thin grid, ghosts would outnumber the points. There a tile spans the short axis and
  /// stores no ghosts along it: each line is one run, which reads a ghost's source in its place.
  int folded_axis = kNoAxis;
  /// The source of each point of such a run, from its first ghost on.
  std::array<int, kLongestRun + 2 * kGhosts> sources{};
  /// Records in a row, ghosts included. Beyond 2 it is odd, so that rows start in different banks.
  RowLength pitch;
  int records = 0;
  int change_pitch = 0;
  unsigned tiles_across = 0;
  std::size_t tiles = 0;

  /// Values in one component's plane of changes.
  [[nodiscard]] constexpr int change_plane() const { return change_pitch * axes[1].points.value; }
  [[nodiscard]] constexpr std::size_t shared_values() const {
    return kRecordValues * records + kComponents * change_plane();
  }
};

/// The tiling that should finish first, of those that need at most `shared_values` for a block.
Tiling choose_tiling(const Grid& grid, int multiprocessors, std::size_t shared_values);

}  // namespace kerf::weno
