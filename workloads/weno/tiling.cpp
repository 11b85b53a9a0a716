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

/// Longer runs gain little, and would slow the search.
constexpr int kLongestRun = 32;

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

}  // namespace

Tiling tiling_of(const Grid& grid, int width, int height) {
  Tiling tiling;
  auto& [x, y] = tiling.axes;
  x = grid.varies_along(0) ? cut_into_runs(width, height) : TileAxis{RowLength(width)};
  y = grid.varies_along(1) ? cut_into_runs(height, width) : TileAxis{RowLength(height)};
  tiling.pitch = RowLength((width + 2 * x.ghosts) | 1);
  tiling.records = tiling.pitch.value * (height + 2 * y.ghosts);
  tiling.change_pitch = width | 1;
  tiling.tiles_across = divide_up(grid.nx, width);
  tiling.tiles = std::size_t{tiling.tiles_across} * divide_up(grid.ny, height);
  return tiling;
}

Tiling choose_tiling(const Grid& grid, int multiprocessors, std::size_t shared_values) {
  constexpr int most_points = kPointsPerThread * kTileThreads;
  Tiling best;
  double least = std::numeric_limits<double>::infinity();
  // Wide tiles come first and win ties: their rows make longer reads.
  for (int width = std::min(grid.nx, most_points); width > 0; --width) {
    for (int height = 1; height <= std::min(grid.ny, most_points / width); ++height) {
      const Tiling tiling = tiling_of(grid, width, height);
      if (tiling.shared_values() > shared_values) break;
      if (const double time = cost(tiling, multiprocessors); time < least) {
        least = time;
        best = tiling;
      }
    }
  }
  if (best.tiles == 0) throw std::runtime_error("the device has too little shared memory");
  return best;
}

}  // namespace kerf::weno
