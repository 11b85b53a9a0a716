// The `cpu` variant. Each thread copies a tile with its ghosts into its cache, where every phase
// is one long loop over neighbouring values, whichever way the stencil runs.

#include <omp.h>

#include <algorithm>

#include "workloads/weno/host_solver.hpp"

namespace kerf::weno {
namespace {

constexpr int kTileColumns = 128;
constexpr int kTileRows = 32;
/// In a flatter tile the ghost rows would cost more than another thread gains.
constexpr int kFewestTileRows = 4;
/// For each thread: fewer take less time than it takes to meet the other threads.
constexpr int kFewestPoints = 512;

/// One thread's planes, each the size of a tile with its ghosts.
template <class T>
struct Scratch {
  explicit Scratch(std::size_t points)
      : state(kComponents * points),
        velocity(2 * points),
        pressure(points),
        plus(points),
        minus(points),
        faces(points),
        change(points) {}

  std::vector<T> state, velocity, pressure, plus, minus, faces, change;
};

template <class T>
KERF_VECTOR_CLONES void find_primitives(const T* __restrict state, std::size_t points,
                                        T* __restrict velocity, T* __restrict pressure) {
#pragma GCC ivdep
  for (std::size_t k = 0; k < points; ++k) {
    const Primitives<T> flow = primitives(read(state, points, k));
    velocity[k] = flow.velocity[0];
    velocity[points + k] = flow.velocity[1];
    pressure[k] = flow.pressure;
  }
}

/// Adds one axis's part of dt L to `scratch.change` in [first, last). `stride` steps along it.
template <class T>
KERF_VECTOR_CLONES void sweep(Scratch<T>& scratch, const T* value, const T* velocity,
                              Splitter<T> split, T gain, std::ptrdiff_t first, std::ptrdiff_t last,
                              std::ptrdiff_t stride) {
  const T* pressure = scratch.pressure.data();
  T* plus = scratch.plus.data();
  T* minus = scratch.minus.data();
  T* faces = scratch.faces.data();
  T* change = scratch.change.data();
#pragma GCC ivdep
  for (std::ptrdiff_t k = first - kGhosts * stride; k < last + kGhosts * stride; ++k) {
    const Split<T> flux = split(value[k], velocity[k], pressure[k]);
    plus[k] = flux.plus;
    minus[k] = flux.minus;
  }
#pragma GCC ivdep
  for (std::ptrdiff_t k = first - stride; k < last; ++k) {
    FaceStencil<T> face;
#pragma GCC unroll 6
    for (int n = 1 - kGhosts; n <= kGhosts; ++n)
      face.push({plus[k + n * stride], minus[k + n * stride]});
    faces[k] = face.flux();
  }
  for (std::ptrdiff_t k = first; k < last; ++k) change[k] += gain * (faces[k] - faces[k - stride]);
}

template <class T>
KERF_VECTOR_CLONES void update_row(int stage, const T* start, T* output, std::size_t stride,
                                   const T* input, const T* change, int count) {
#pragma GCC ivdep
  for (int k = 0; k < count; ++k) {
    output[k * stride] = stage_result(stage, start[k * stride], input[k], change[k]);
  }
}

template <class T>
class CpuSolver final : public HostSolver<T> {
 public:
  explicit CpuSolver(const Setup& setup) : HostSolver<T>(setup) {
    const Grid& grid = setup.grid;
    // Tiles of a narrow grid are transposed, so that their rows still fill the vectors.
    row_axis_ = grid.nx < std::min(grid.ny, kTileRows) ? 1 : 0;
    const int columns = grid.extent(row_axis_);
    const int rows = grid.extent(1 - row_axis_);
    const auto threads = static_cast<int>(
        std::clamp<std::size_t>(grid.points() / kFewestPoints, 1, omp_get_max_threads()));
    tiles_across_ = divide_up(columns, kTileColumns);
    tile_columns_ = divide_up(columns, tiles_across_);
    const int rows_for_each_thread = divide_up(rows, divide_up(threads, tiles_across_));
    tile_rows_ = std::clamp(rows_for_each_thread, kFewestTileRows, kTileRows);
    tiles_ = std::int64_t{tiles_across_} * divide_up(rows, tile_rows_);
    scratch_.assign(std::min<std::int64_t>(threads, tiles_),
                    Scratch<T>((tile_columns_ + 2 * kGhosts) * (tile_rows_ + 2 * kGhosts)));
  }

 private:
  void take_stage(const Stage<T>& stage, T alpha) override {
    // A team of another size would make the OpenMP runtime end and restart its threads.
#pragma omp parallel for schedule(static, 1) if (scratch_.size() > 1)
    for (std::size_t worker = 0; worker < scratch_.size(); ++worker) {
      const std::int64_t workers = std::ssize(scratch_);
      const std::int64_t last = tiles_ * (worker + 1) / workers;
      for (std::int64_t tile = tiles_ * worker / workers; tile < last; ++tile) {
        advance_tile(tile, stage, alpha, scratch_[worker]);
      }
    }
  }

  void advance_tile(std::int64_t tile, const Stage<T>& stage, T alpha, Scratch<T>& scratch) const {
    const auto& [grid, gain] = this->scheme();
    Window inner{row_axis_, static_cast<int>(tile % tiles_across_) * tile_columns_,
                 static_cast<int>(tile / tiles_across_) * tile_rows_};
    inner.columns = std::min(tile_columns_, grid.extent(row_axis_) - inner.first_column);
    inner.rows = std::min(tile_rows_, grid.extent(1 - row_axis_) - inner.first_row);
    const int ghost_rows = grid.varies_along(1 - row_axis_) ? kGhosts : 0;
    const Window padded{row_axis_, inner.first_column - kGhosts, inner.first_row - ghost_rows,
                        inner.columns + 2 * kGhosts, inner.rows + 2 * ghost_rows};
    const std::size_t points = padded.points();
    copy_window(grid, stage.input, padded, scratch.state.data());
    find_primitives(scratch.state.data(), points, scratch.velocity.data(), scratch.pressure.data());

    // The ghost columns between the first and the last inner point are swept too, and ignored.
    const int first = ghost_rows * padded.columns + kGhosts;
    const int last = first + (inner.rows - 1) * padded.columns + inner.columns;
    for (int c = 0; c < kComponents; ++c) {
      const T* value = scratch.state.data() + c * points;
      std::fill(scratch.change.begin() + first, scratch.change.begin() + last, T{0});
      for (int axis = 0; axis < 2; ++axis) {
        if (!grid.varies_along(axis)) continue;
        sweep(scratch, value, scratch.velocity.data() + axis * points, Splitter<T>(c, axis, alpha),
              gain[axis], first, last, axis == row_axis_ ? 1 : padded.columns);
      }
      for (int row = 0; row < inner.rows; ++row) {
        const std::size_t offset = c * grid.points() + inner.source(grid, 0, row).offset;
        const int local = first + row * padded.columns;
        update_row(stage.index, stage.start + offset, stage.output + offset, inner.stride(grid),
                   value + local, scratch.change.data() + local, inner.columns);
      }
    }
  }

  int row_axis_;
  int tile_columns_;
  int tile_rows_;
  int tiles_across_;
  std::int64_t tiles_;
  std::vector<Scratch<T>> scratch_;
};

}  // namespace

template <class T>
std::unique_ptr<Solver<T>> make_cpu(const Setup& setup, CUstream_st* /*stream*/) {
  return std::make_unique<CpuSolver<T>>(setup);
}

template MakeSolver<float> make_cpu<float>;
template MakeSolver<double> make_cpu<double>;

}  // namespace kerf::weno
