#pragma once

#include <climits>

#include "workloads/common/launch.cuh"
#include "workloads/fwave/bands.hpp"

// Several steps in one pass over memory, with no shared memory and no barriers.
//
// Each lane owns a column and marches up it. A row goes through one stage for each step: the
// x sweep swaps values between lanes, and the y sweep keeps the row before in registers, so every
// stage hands on the row below the one that it took. Each step spoils one more lane at either end
// of a warp, and one more row at either end of a march, so neighbouring warps overlap.

namespace kerf::fwave {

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

/// A position along a periodic axis, brought inside it.
__device__ __forceinline__ int wrapped(int i, const Axis& axis) {
  const int size = static_cast<int>(axis.size);
  return axis.periodic() ? (i % size + size) % size : i;
}

template <bool Turned>
__device__ __forceinline__ std::int64_t index_of(const Grid& grid, unsigned x, unsigned y) {
  return Turned ? std::uint64_t{x} * static_cast<unsigned>(grid.y.size) + y
                : std::uint64_t{y} * static_cast<unsigned>(grid.x.size) + x;
}

/// Reads a column upwards. Outside the grid it gives dry cells, or periodic images.
template <class T, bool Turned>
class ColumnReader {
 public:
  __device__ ColumnReader(Fields<T> fields, const Grid& grid, int x, int y)
      : fields_(fields),
        grid_(grid),
        x_(wrapped(x, grid.x)),
        y_(wrapped(y, grid.y)),
        height_(grid.x.contains(x_) ? static_cast<unsigned>(grid.y.size) : 0),
        wrap_at_(grid.y.periodic() ? static_cast<int>(grid.y.size) : INT_MAX) {}

  __device__ __forceinline__ Cell<T> next() {
    Cell<T> cell;
    if (static_cast<unsigned>(y_) < height_) cell = fields_.get(index_of<Turned>(grid_, x_, y_));
    if (++y_ == wrap_at_) y_ = 0;
    return cell;
  }

 private:
  Fields<T> fields_;
  const Grid& grid_;
  int x_, y_;
  unsigned height_;
  int wrap_at_;
};

/// Where a lane marches.
struct Lane {
  int x;
  int band_y;
  /// Of its band: none if the lane is there only for its neighbours' sake.
  unsigned owned_rows;
  bool open_right;

  __device__ __forceinline__ explicit Lane(const Bands& bands) {
    const Grid& grid = bands.grid;
    const int nx = static_cast<int>(grid.x.size);
    const int ny = static_cast<int>(grid.y.size);
    const int lane = static_cast<int>(threadIdx.x % warp_lanes);
    // The first warp's spare lanes would lie left of column 0. They repeat that one.
    const auto warp = static_cast<unsigned>(thread_index() / warp_lanes);
    const unsigned column = max(warp * owned_lanes + lane, unsigned{stages}) - stages;
    x = static_cast<int>(column % bands.pitch()) - bands.margin();
    band_y = static_cast<int>(column / bands.pitch()) * bands.rows;

    const bool owner = lane >= stages && lane < warp_lanes - stages && grid.x.contains(x);
    owned_rows = owner ? max(0, min(bands.rows, ny - band_y)) : 0;
    open_right =
        (x == -1 && grid.x.low == Boundary::open) || (x == nx - 1 && grid.x.high == Boundary::open);
  }
};

template <class T, bool Turned>
__global__ void __launch_bounds__(march_threads)
    march(Fields<T> from, Fields<T> to, Bands bands, Timetable timetable, T dt_over_dx) {
  const Grid& grid = bands.grid;
  const auto [x, band_y, owned_rows, open_right] = Lane(bands);
  // The rows that have an open boundary below them.
  const int open_low = grid.y.low == Boundary::open ? -band_y : INT_MIN;
  const int open_high =
      grid.y.high == Boundary::open ? static_cast<int>(grid.y.size) - band_y : INT_MIN;

  ColumnReader<T, Turned> reader(from, grid, x, band_y + timetable.first_row);
  ColumnSweep<T> columns[stages];
  Cell<T> ahead = reader.next();
  for (int row = timetable.first_row; row < bands.rows + timetable.steps; ++row) {
    Cell<T> cell = ahead;
    ahead = reader.next();
#pragma unroll
    for (int stage = 0; stage < stages; ++stage) {
      if (row < timetable.begin[stage] || row >= timetable.end[stage]) continue;
      const bool ghost = row == timetable.ghost[stage];
      if (!Turned && !ghost) sweep_across_lanes(cell, open_right, dt_over_dx);
      const bool open_below = row - stage == open_low || row - stage == open_high;
      cell = columns[stage].push(cell, open_below, dt_over_dx);
      if (Turned && !ghost) sweep_across_lanes(cell, open_right, dt_over_dx);
    }
    const int finished = row - timetable.steps;
    if (static_cast<unsigned>(finished) < owned_rows) {
      to.set_water(index_of<Turned>(grid, x, band_y + finished), cell);
    }
  }
}

/// `march` for a grid so short that a lane holds its whole column. Its stages have no rows to
/// overlap, and so need no timetable.
template <class T, bool Turned, int Rows>
__global__ void __launch_bounds__(march_threads)
    march_in_place(Fields<T> from, Fields<T> to, Bands bands, Timetable timetable, T dt_over_dx) {
  const Grid& grid = bands.grid;
  const Lane lane(bands);
  ColumnReader<T, Turned> reader(from, grid, lane.x, 0);
  Cell<T> cells[Rows];
  for (Cell<T>& cell : cells) cell = reader.next();

  const auto sweep_rows = [&] {
    for (Cell<T>& cell : cells) sweep_across_lanes(cell, lane.open_right, dt_over_dx);
  };
  const auto sweep_column = [&](Cell<T> below, Cell<T> above) {
    ColumnSweep<T> column;
    column.push(below, false, dt_over_dx);
    column.push(cells[0], grid.y.low == Boundary::open, dt_over_dx);
    for (int y = 1; y < Rows; ++y) cells[y - 1] = column.push(cells[y], false, dt_over_dx);
    cells[Rows - 1] = column.push(above, grid.y.high == Boundary::open, dt_over_dx);
  };
#pragma unroll 1
  for (int step = 0; step < timetable.steps; ++step) {
    if (!Turned) sweep_rows();
    if (grid.y.periodic()) {
      sweep_column(cells[Rows - 1], cells[0]);
    } else {
      sweep_column({}, {});
    }
    if (Turned) sweep_rows();
  }
  if (lane.owned_rows == 0) return;
  for (int y = 0; y < Rows; ++y) to.set_water(index_of<Turned>(grid, lane.x, y), cells[y]);
}

}  // namespace kerf::fwave
