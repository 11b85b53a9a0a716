#include <omp.h>

#include <algorithm>
#include <kerf/range.hpp>

#include "workloads/fwave/solver.hpp"

namespace kerf::fwave {
namespace {

// A tile with its ring of neighbours stays in L2 for both sweeps. They run over it as one flat
// array, so that thin grids fill the vector lanes too.
constexpr std::int64_t tile_capacity = 4096;
constexpr std::int64_t widest_tile = 254;

/// Rows of these arrays are `width + 2` long.
template <class T>
struct alignas(64) Tile {
  // The padding keeps equal indices of different arrays out of one cache set.
  using Array = T[tile_capacity + 80];
  Array h, hu, hv, b;
  Array surface, root_h, u_root_h;
  Array left_h, left_m, right_h, right_m;
  std::int64_t x, y, width, height;
};

/// Updates the cells in [stride, count - stride), whose neighbours lie `stride` away.
template <class T>
KERF_VECTOR_CLONES void sweep(Tile<T>& t, T* m, std::int64_t stride, std::int64_t count,
                              T dt_over_dx) {
#pragma GCC ivdep
  for (std::int64_t i = 0; i < count; ++i) {
    const auto side = side_of<T>({t.h[i], m[i]}, t.b[i]);
    t.surface[i] = side.surface;
    t.root_h[i] = side.root_h;
    t.u_root_h[i] = side.u_root_h;
  }
#pragma GCC ivdep
  for (std::int64_t i = 0; i < count - stride; ++i) {
    const auto j = i + stride;
    const auto updates = solve_edge<T>({t.h[i], m[i], t.surface[i], t.root_h[i], t.u_root_h[i]},
                                       {t.h[j], m[j], t.surface[j], t.root_h[j], t.u_root_h[j]});
    t.left_h[i] = updates.left.h;
    t.left_m[i] = updates.left.m;
    t.right_h[i] = updates.right.h;
    t.right_m[i] = updates.right.m;
  }
#pragma GCC ivdep
  for (std::int64_t i = stride; i < count - stride; ++i) {
    const auto water = updated<T>({t.h[i], m[i]}, {t.right_h[i - stride], t.right_m[i - stride]},
                                  {t.left_h[i], t.left_m[i]}, dt_over_dx);
    t.h[i] = water.h;
    m[i] = water.m;
  }
}

template <class T>
void gather(T* to, const T* field, const Grid& grid, const Tile<T>& t) {
  const auto before = grid.x.source(t.x - 1);
  const auto after = grid.x.source(t.x + t.width);
  for (std::int64_t j = -1; j <= t.height; ++j, to += t.width + 2) {
    const auto source = grid.y.source(t.y + j);
    if (source == Axis::land) {
      std::fill_n(to, t.width + 2, T(0));
      continue;
    }
    const T* row = field + source * grid.x.size;
    to[0] = before == Axis::land ? 0 : row[before];
    std::copy_n(row + t.x, t.width, to + 1);
    to[t.width + 1] = after == Axis::land ? 0 : row[after];
  }
}

template <class T>
void scatter(T* field, const T* from, const Grid& grid, const Tile<T>& t) {
  for (std::int64_t j = 0; j < t.height; ++j) {
    std::copy_n(from + (j + 1) * (t.width + 2) + 1, t.width, field + (t.y + j) * grid.x.size + t.x);
  }
}

template <class T>
void step_tile(Tile<T>& t, const Grid& grid, Fields<T> from, Fields<T> to, T dt_over_dx) {
  gather(t.h, from.h, grid, t);
  gather(t.hu, from.hu, grid, t);
  gather(t.hv, from.hv, grid, t);
  gather(t.b, from.b, grid, t);
  // The x sweep takes in the ghost rows, which then copy what their sources have become.
  const auto count = (t.width + 2) * (t.height + 2);
  sweep(t, t.hu, 1, count, dt_over_dx);
  sweep(t, t.hv, t.width + 2, count, dt_over_dx);
  scatter(to.h, t.h, grid, t);
  scatter(to.hu, t.hu, grid, t);
  scatter(to.hv, t.hv, grid, t);
}

template <class T>
class Cpu final : public Solver<T> {
 public:
  explicit Cpu(const Grid& grid)
      : grid_(grid),
        // Left untouched, so that the threads that use these pages fault them in.
        water_(std::make_unique_for_overwrite<T[]>(3 * grid.cells())),
        next_(std::make_unique_for_overwrite<T[]>(3 * grid.cells())),
        bed_(std::make_unique_for_overwrite<T[]>(grid.cells())),
        tiles_(std::make_unique_for_overwrite<Tile<T>[]>(omp_get_max_threads())) {}

  void reset(const Problem& problem) override {
    const auto fields = view(water_);
#pragma omp parallel for collapse(2) if (grid_.cells() > tile_capacity)
    for (std::int64_t j = 0; j < grid_.y.size; ++j) {
      for (std::int64_t i = 0; i < grid_.x.size; ++i) {
        fields.set(j * grid_.x.size + i, problem.cell<T>(grid_, i, j));
      }
    }
  }

  void load(std::span<const T> water, std::span<const T> bed) override {
    std::ranges::copy(water, water_.get());
    std::ranges::copy(bed, bed_.get());
  }

  void advance(const Schedule& schedule, const FrameSink<T>& write_frame) override {
    for (std::int64_t interval = 0; interval < schedule.intervals(); ++interval) {
      if (schedule.frames > 0) write_frame({water_.get(), water_.get() + 3 * grid_.cells()});
      for (auto left = schedule.steps_in(interval); left > 0; --left) step(T(schedule.dt_over_dx));
    }
  }

  [[nodiscard]] std::vector<T> water_at(const CellList& cells) const override {
    std::vector<T> water;
    water.reserve(3 * cells.size());
    for (int field = 0; field < 3; ++field) {
      for (const auto cell : cells) water.push_back(water_[field * grid_.cells() + cell]);
    }
    return water;
  }

 private:
  using Buffer = std::unique_ptr<T[]>;

  Fields<T> view(const Buffer& water) {
    return Fields<T>::of(water.get(), bed_.get(), grid_.cells());
  }

  void step(T dt_over_dx) {
    const Range range("step");
    const auto widest = std::max(widest_tile, tile_capacity / (grid_.y.size + 2) - 2);
    const auto width = divide_up(grid_.x.size, divide_up(grid_.x.size, widest));
    const auto height = tile_capacity / (width + 2) - 2;
#pragma omp parallel for collapse(2) if (grid_.cells() > tile_capacity)
    for (std::int64_t y = 0; y < grid_.y.size; y += height) {
      for (std::int64_t x = 0; x < grid_.x.size; x += width) {
        auto& tile = tiles_[omp_get_thread_num()];
        tile.x = x;
        tile.y = y;
        tile.width = std::min(width, grid_.x.size - x);
        tile.height = std::min(height, grid_.y.size - y);
        step_tile(tile, grid_, view(water_), view(next_), dt_over_dx);
      }
    }
    water_.swap(next_);
  }

  Grid grid_;
  Buffer water_;
  Buffer next_;
  Buffer bed_;
  std::unique_ptr<Tile<T>[]> tiles_;
};

}  // namespace

template <class T>
std::unique_ptr<Solver<T>> make_cpu(const Grid& grid, CUstream_st* /*unused*/) {
  return std::make_unique<Cpu<T>>(grid);
}
template std::unique_ptr<Solver<float>> make_cpu(const Grid&, CUstream_st*);
template std::unique_ptr<Solver<double>> make_cpu(const Grid&, CUstream_st*);

}  // namespace kerf::fwave
