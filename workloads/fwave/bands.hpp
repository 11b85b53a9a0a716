#pragma once

#include <algorithm>
#include <climits>
#include <utility>

#include "workloads/fwave/solver.hpp"

// How the march of `tuned` covers a grid.
//
// For parallelism the grid is cut into bands of rows, and the bands are laid side by side as one
// long row of columns, which keeps warps full on a narrow grid. On the very narrowest, ghosts would
// fill those columns, so the march is turned: x and y trade places, and so do the two sweeps.

namespace kerf::fwave {

inline constexpr int stages = tuned_steps_per_pass;
inline constexpr int warp_lanes = 32;
inline constexpr int owned_lanes = warp_lanes - 2 * stages;
inline constexpr int march_threads = 128;
inline constexpr int columns_per_block = march_threads / warp_lanes * owned_lanes;
/// A grid of no more rows is one band, and each of its columns fits in a lane's registers.
inline constexpr int most_rows_in_place = 4;

struct Bands {
  bool turned = false;
  /// As the march sees it: lanes lie along `x`.
  Grid grid;
  int rows = 0;
  int count = 0;

  /// The columns left of a band: its periodic images, with as many on the right, or one dry ghost.
  [[nodiscard]] KERF_HOST_DEVICE int margin() const { return grid.x.periodic() ? stages : 1; }
  [[nodiscard]] KERF_HOST_DEVICE unsigned pitch() const {
    return static_cast<unsigned>(grid.x.size) + (grid.x.periodic() ? 2 * stages : 1);
  }
  [[nodiscard]] unsigned blocks() const {
    return static_cast<unsigned>(divide_up(std::int64_t{count} * pitch(), columns_per_block));
  }
};

inline bool needs_turning(const Grid& grid) { return grid.x.size < 8; }

/// Bands that fill the device a whole number of times.
inline Bands cut_into_bands(Grid grid, unsigned resident_blocks) {
  // Short bands spend their time on the overlap; tall ones leave a long tail.
  constexpr std::int64_t fewest_rows = 2;
  constexpr std::int64_t most_rows = 96;
  const bool turned = needs_turning(grid);
  if (turned) std::swap(grid.x, grid.y);
  Bands bands{turned, grid};
  const auto resident = std::int64_t{resident_blocks} * columns_per_block;
  const auto waves = divide_up(bands.pitch() * divide_up(grid.y.size, most_rows), resident);
  const auto rows = divide_up(grid.y.size, waves * resident / bands.pitch());
  bands.rows = static_cast<int>(
      grid.y.size <= most_rows_in_place ? grid.y.size : std::clamp(rows, fewest_rows, grid.y.size));
  bands.count = static_cast<int>(divide_up(grid.y.size, bands.rows));
  return bands;
}

/// When each stage works, by the row that the march has just loaded. A band's first row is 0.
struct Timetable {
  int steps = 0;
  int first_row = 0;
  int begin[stages]{};
  int end[stages]{};
  /// When the row that would be swept across the lanes is a ghost, and can be left alone.
  int ghost[stages]{};

  Timetable(const Bands& bands, int step_count) : steps(step_count) {
    // Beyond a lone band there is only its ghost row, which stays dry.
    const bool alone = bands.count == 1 && !bands.grid.y.periodic();
    for (int stage = 0; stage < steps; ++stage) {
      const int overlap = steps - stage;
      begin[stage] = stage - (alone ? 0 : overlap);
      end[stage] = stage + bands.rows + (alone ? 1 : overlap);
      ghost[stage] = !alone ? INT_MAX : bands.turned ? begin[stage] : end[stage] - 1;
    }
    first_row = begin[0];
  }
};

}  // namespace kerf::fwave
