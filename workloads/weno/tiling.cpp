#include "workloads/weno/tiling.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

namespace kerf::weno {
namespace {

// Rough counts of one thread's instructions.
constexpr int kCostToStartBlock = 100;
constexpr int kCostToLoadPoint = 50;
constexpr int kCostToStartRun = 130;
constexpr int kCostToSweepPoint = 66;
constexpr int kCostToStorePoint = 50;

int sweep_cost(const TileAxis& axis) {
  return divide_up(axis.runs, kThreadsPerComponent) *
         (kCostToStartRun + axis.run_length * kCostToSweepPoint);
}

TileAxis cut_into_runs(int points, int lines) {
  TileAxis best;
  for (int length = 1; length <= std::min(points, kLongestRun); ++length) {
    const int runs_in_line = divide_up(points, length);
    // When a warp holds many runs of one line, an even length starts them in the same banks.
    if (length % 2 == 0 && runs_in_line > 2 && lines < kThreadsPerComponent / 2) continue;
    const TileAxis candidate{RowLength(points), kGhosts, length, runs_in_line * lines};
    if (length == 1 || sweep_cost(candidate) < sweep_cost(best)) best = candidate;
  }
  return best;
}

double cost(const Tiling& tiling, int multiprocessors) {
  const auto& [x, y] = tiling.axes;
  const int block = kCostToStartBlock + divide_up(tiling.records, kTileThreads) * kCostToLoadPoint +
                    sweep_cost(x) + sweep_cost(y) +
                    divide_up(x.points.value * y.points.value, kTileThreads) * kCostToStorePoint;
  const std::size_t turns = divide_up(tiling.tiles, multiprocessors);
  // Blocks that run together hide much of each other's latency, but not all.
  const std::size_t waves = divide_up(turns, kResidentTiles);
  return static_cast<double>(turns + waves) * block;
}

/// The tiling with tiles of `width` by `height` points.
Tiling tiling_of(const Grid& grid, int width, int height, int folded_axis) {
  const auto cut = [&](int axis, int points, int lines) -> TileAxis {
    if (!grid.varies_along(axis)) return {RowLength(points)};
    if (axis == folded_axis) return {RowLength(points), 0, points, lines};
    return cut_into_runs(points, lines);
  };
  Tiling tiling{.axes = {cut(0, width, height), cut(1, height, width)}, .folded_axis = folded_axis};
  const auto& [x, y] = tiling.axes;
  // Beside two columns, a spare one would cost more than the conflicts that it avoids.
  const int columns = width + 2 * x.ghosts;
  tiling.pitch = RowLength(columns == 2 ? columns : columns | 1);
  tiling.records = tiling.pitch.value * (height + 2 * y.ghosts);
  tiling.change_pitch = width | 1;
  tiling.tiles_across = divide_up(grid.nx, width);
  tiling.tiles = std::size_t{tiling.tiles_across} * divide_up(grid.ny, height);
  return tiling;
}

/// A wall's ghosts differ from their sources, and so need records of their own.
bool can_fold(const Grid& grid, int axis, int points) {
  return points == grid.extent(axis) && points > 1 && points <= kLongestRun &&
         grid.boundary != Boundary::wall;
}

void find_sources(const Grid& grid, Tiling& tiling) {
  const int extent = grid.extent(tiling.folded_axis);
  for (int k = 0; k < extent + 2 * kGhosts; ++k) {
    tiling.sources[k] = k - kGhosts;
    fold(tiling.sources[k], extent, grid.boundary);
  }
}

}  // namespace

Tiling choose_tiling(const Grid& grid, int multiprocessors, std::size_t shared_values) {
  constexpr int most_points = kPointsPerThread * kTileThreads;
  Tiling best;
  double least = std::numeric_limits<double>::infinity();
  // Wide tiles come first and win ties: their rows make longer reads.
  for (int width = std::min(grid.nx, most_points); width > 0; --width) {
    for (int height = 1; height <= std::min(grid.ny, most_points / width); ++height) {
      for (const int axis : {kNoAxis, 0, 1}) {
        if (axis != kNoAxis && !can_fold(grid, axis, axis == 0 ? width : height)) continue;
        const Tiling tiling = tiling_of(grid, width, height, axis);
        const double time = cost(tiling, multiprocessors);
        if (time >= least || tiling.shared_values() > shared_values) continue;
        least = time;
        best = tiling;
      }
    }
  }
  if (best.tiles == 0) throw std::runtime_error("the device has too little shared memory");
  if (best.folded_axis != kNoAxis) find_sources(grid, best);
  return best;
}

}  // namespace kerf::weno
