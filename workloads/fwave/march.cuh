#pragma once

#include <climits>

#include "workloads/common/launch.cuh"
#include "workloads/fwave/solver.hpp"

// Several steps in one pass over memory, with no shared memory and no barriers.
//
// Each lane owns a column and marches up it. A row goes through one stage for each step: the
// x sweep swaps values between lanes, and the y sweep keeps the row before in registers, so every
// stage hands on the row below the one that it took. Each step spoils one more lane at either end
// of a warp, and one more row at either end of a march, so neighbouring warps overlap.
//
// For parallelism the grid is cut into bands of rows, and the bands are laid side by side as one
// long row of columns. That keeps warps full however narrow the grid is.

namespace kerf::fwave {

inline constexpr int stages = tuned_steps_per_pass;
inline constexpr int warp_lanes = 32;
inline constexpr int owned_lanes = warp_lanes - 2 * stages;
inline constexpr int march_threads = 128;

struct Bands {
  Grid grid;
  int rows = 0;
  int count = 0;

  /// The columns left of a band: its periodic images, with as many on the right, or one dry ghost.
  [[nodiscard]] __host__ __device__ int margin() const { return grid.x.periodic() ? stages : 1; }
  [[nodiscard]] __host__ __device__ std::int64_t pitch() const {
    return grid.x.size + (grid.x.periodic() ? 2 * stages : 1);
  }
  [[nodiscard]] unsigned blocks() const {
    return blocks_for(divide_up(count * pitch(), owned_lanes) * warp_lanes, march_threads);
  }
};

/// Bands that fill the device a whole number of times.
inline Bands cut_into_bands(const Grid& grid, unsigned resident_blocks) {
  // Short bands spend their time on the overlap; tall ones leave a long tail.
  constexpr std::int64_t fewest_rows = 2;
  constexpr std::int64_t most_rows = 96;
  Bands bands{grid};
  const auto resident = std::int64_t{resident_blocks} * march_threads / warp_lanes * owned_lanes;
  const auto waves = divide_up(bands.pitch() * divide_up(grid.y.size, most_rows), resident);
  const auto rows = divide_up(grid.y.size, waves * resident / bands.pitch());
  bands.rows = static_cast<int>(std::min(std::max(rows, fewest_rows), grid.y.size));
  bands.count = static_cast<int>(divide_up(grid.y.size, bands.rows));
  return bands;
}

/// When each stage works, by the row that the march has just loaded. A band's first row is 0.
struct Timetable {
  int steps = 0;
  int first_row = 0;
  int begin[stages]{};
  int end[stages]{};

  Timetable(const Bands& bands, int step_count) : steps(step_count) {
    // Beyond a lone band there is only its ghost row, which stays dry.
    const bool alone = bands.count == 1 && !bands.grid.y.periodic();
    for (int stage = 0; stage < steps; ++stage) {
      const int overlap = steps - stage;
      begin[stage] = stage - (alone ? 0 : overlap);
      end[stage] = stage + bands.rows + (alone ? 1 : overlap);
    }
    first_row = begin[0];
  }
};

template <class T>
__device__ __forceinline__ void sweep_across_lanes(Cell<T>& cell, bool open_right, T dt_over_dx) {
  const auto next = [](T value) { return __shfl_down_sync(~0U, value, 1); };
  const auto previous = [](T value) { return __shfl_up_sync(~0U, value, 1); };
  const auto own = side_of<T>({cell.h, cell.hu}, cell.b);
  const auto [left, right] = solve_edge<T>(
      own, {next(own.h), next(own.m), next(own.surface), next(own.root_h), next(own.u_root_h)},
      open_right);
  const auto water =
      updated<T>({cell.h, cell.hu}, {previous(right.h), previous(right.m)}, left, dt_over_dx);
  cell.h = water.h;
  cell.hu = water.m;
}

/// The y sweep of one column. It starts above a dry cell.
template <class T>
class ColumnSweep {
 public:
  /// Takes a cell, and gives the finished one below it.
  __device__ __forceinline__ Cell<T> push(const Cell<T>& cell, bool open_below, T dt_over_dx) {
    const auto side = side_of<T>({cell.h, cell.hv}, cell.b);
    const auto updates = solve_edge(below_, side, open_below);
    const auto water = updated<T>({below_.h, below_.m}, pending_, updates.left, dt_over_dx);
    const Cell<T> finished{water.h, hu_, water.m, b_};
    below_ = side;
    pending_ = updates.right;
    hu_ = cell.hu;
    b_ = cell.b;
    return finished;
  }

 private:
  Side<T> below_{};
  Water<T> pending_{};
  T hu_{}, b_{};
};

/// A position along a periodic axis, brought inside it. It starts at most `stages` outside.
__device__ __forceinline__ int wrapped(int i, const Axis& axis) {
  const int size = static_cast<int>(axis.size);
  return axis.periodic() ? (i % size + size) % size : i;
}

/// Reads a column upwards. Outside the grid it gives dry cells, or periodic images.
template <class T>
class ColumnReader {
 public:
  __device__ ColumnReader(Fields<T> fields, const Grid& grid, int x, int y)
      : fields_(fields),
        x_(wrapped(x, grid.x)),
        y_(wrapped(y, grid.y)),
        width_(static_cast<int>(grid.x.size)),
        height_(grid.x.contains(x_) ? static_cast<unsigned>(grid.y.size) : 0),
        wrap_at_(grid.y.periodic() ? static_cast<int>(grid.y.size) : INT_MAX) {}

  __device__ __forceinline__ Cell<T> next() {
    Cell<T> cell;
    if (static_cast<unsigned>(y_) < height_) cell = fields_.get(std::int64_t{y_} * width_ + x_);
    if (++y_ == wrap_at_) y_ = 0;
    return cell;
  }

 private:
  Fields<T> fields_;
  int x_, y_, width_;
  unsigned height_;
  int wrap_at_;
};

template <class T>
__global__ void __launch_bounds__(march_threads)
    march(Fields<T> from, Fields<T> to, Bands bands, Timetable timetable, T dt_over_dx) {
  const Grid& grid = bands.grid;
  const int nx = static_cast<int>(grid.x.size);
  const int ny = static_cast<int>(grid.y.size);
  const int lane = static_cast<int>(threadIdx.x % warp_lanes);
  const auto column =
      static_cast<std::int64_t>(thread_index() / warp_lanes) * owned_lanes + lane - stages;
  const auto band = static_cast<int>(column / bands.pitch());
  const int x = static_cast<int>(column - band * bands.pitch()) - bands.margin();
  const int band_y = band * bands.rows;

  const bool owner = lane >= stages && lane < warp_lanes - stages && grid.x.contains(x);
  const unsigned owned_rows = owner ? max(0, min(bands.rows, ny - band_y)) : 0;
  const bool open_right =
      (x == -1 && grid.x.low == Boundary::open) || (x == nx - 1 && grid.x.high == Boundary::open);
  // The rows that have an open boundary below them.
  const int open_low = grid.y.low == Boundary::open ? -band_y : INT_MIN;
  const int open_high = grid.y.high == Boundary::open ? ny - band_y : INT_MIN;

  ColumnReader<T> reader(from, grid, x, band_y + timetable.first_row);
  ColumnSweep<T> columns[stages];
  Cell<T> ahead = reader.next();
  for (int row = timetable.first_row; row < bands.rows + timetable.steps; ++row) {
    Cell<T> cell = ahead;
    ahead = reader.next();
#pragma unroll
    for (int stage = 0; stage < stages; ++stage) {
      if (row < timetable.begin[stage] || row >= timetable.end[stage]) continue;
      sweep_across_lanes(cell, open_right, dt_over_dx);
      const bool open_below = row - stage == open_low || row - stage == open_high;
      cell = columns[stage].push(cell, open_below, dt_over_dx);
    }
    const int finished = row - timetable.steps;
    if (static_cast<unsigned>(finished) < owned_rows) {
      to.set_water(std::int64_t{band_y + finished} * nx + x, cell);
    }
  }
}

}  // namespace kerf::fwave
