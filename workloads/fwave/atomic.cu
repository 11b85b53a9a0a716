// Slow on purpose: a first port of a CPU solver. Ghost cells are set by a kernel over the whole
// grid, the state is copied before each sweep, edges update their cells with atomics, and the GPU
// waits while a frame is written.

#include <kerf/range.hpp>

#include "workloads/fwave/device_fields.cuh"
#include "workloads/fwave/solver.hpp"

namespace kerf::fwave {

/// One direction of a grid that has a ring of ghost cells.
struct Direction {
  Axis axis;
  std::int64_t stride;
  std::int64_t padded_cells;

  /// From -1 to the axis's size.
  [[nodiscard]] __device__ std::int64_t position(std::int64_t index) const {
    return index / stride % (axis.size + 2) - 1;
  }
};

template <class T>
__global__ void set_ghost_cells(Fields<T> fields, Direction along) {
  const auto index = static_cast<std::int64_t>(thread_index());
  if (index >= along.padded_cells) return;
  const auto position = along.position(index);
  if (along.axis.contains(position)) return;
  const auto source = along.axis.source(position);
  const auto offset = (source - position) * along.stride;
  fields.set(index, source == Axis::land ? Cell<T>{} : fields.get(index + offset));
}

template <class T>
__global__ void sweep_edges(T* h, T* m, const T* old_h, const T* old_m, const T* b, Direction along,
                            T dt_over_dx) {
  const auto left = static_cast<std::int64_t>(thread_index());
  const auto right = left + along.stride;
  if (right >= along.padded_cells) return;
  // Edges between two ghost cells are solved too: those are set afresh before they are read.
  const auto updates = solve_edge(side_of<T>({old_h[left], old_m[left]}, b[left]),
                                  side_of<T>({old_h[right], old_m[right]}, b[right]));
  const auto apply = [&](std::int64_t cell, Water<T> update) {
    if (is_dry(old_h[cell])) return;
    atomicAdd(h + cell, -dt_over_dx * update.h);
    atomicAdd(m + cell, -dt_over_dx * update.m);
  };
  apply(left, updates.left);
  apply(right, updates.right);
}

namespace {

template <class T>
class Atomic final : public Solver<T> {
 public:
  Atomic(const Grid& grid, cudaStream_t stream)
      : grid_(grid),
        stream_(stream),
        pitch_(grid.x.size + 2),
        padded_cells_(pitch_ * (grid.y.size + 2)),
        water_(3 * padded_cells_),
        bed_(padded_cells_),
        old_h_(padded_cells_),
        old_m_(padded_cells_) {}

  void reset(const Problem& problem) override {
    launch(set_initial_state<T>, whole_grid(), fields(), grid_, 1, problem);
  }

  void load(std::span<const T> water, std::span<const T> bed) override {
    water_.upload(padded(water));
    bed_.upload(padded(bed));
  }

  void prepare_frames() override { frame_.resize(water_.size()); }

  void advance(const Schedule& schedule, const FrameSink<T>& write_frame) override {
    for (std::int64_t interval = 0; interval < schedule.intervals(); ++interval) {
      if (schedule.frames > 0) write_frame(fetch_frame());
      // A host timer here would measure the launches alone, since nothing waits for them.
      const Range timer("compute_timer");
      for (auto left = schedule.steps_in(interval); left > 0; --left) {
        const Range range("step");
        sweep({grid_.x, 1, padded_cells_}, fields().hu, T(schedule.dt_over_dx));
        sweep({grid_.y, pitch_, padded_cells_}, fields().hv, T(schedule.dt_over_dx));
      }
    }
  }

  [[nodiscard]] std::vector<T> water_at(const CellList& cells) const override {
    auto places = cells;
    for (auto& cell : places) cell = padded_row(cell / grid_.x.size) + cell % grid_.x.size;
    return fetch_water(fields(), places, stream_);
  }

 private:
  LaunchShape whole_grid() const { return thread_for_each(padded_cells_, stream_); }
  Fields<T> fields() const { return Fields<T>::of(water_.data(), bed_.data(), padded_cells_); }

  void sweep(Direction along, T* m, T dt_over_dx) {
    launch(set_ghost_cells<T>, whole_grid(), fields(), along);
    copy_async(old_h_.data(), fields().h, padded_cells_, stream_);
    copy_async(old_m_.data(), m, padded_cells_, stream_);
    launch(sweep_edges<T>, whole_grid(), fields().h, m, old_h_.data(), old_m_.data(), bed_.data(),
           along, dt_over_dx);
  }

  std::span<const T> fetch_frame() {
    const Range range("fetch_frame");
    copy_async(frame_.data(), water_.data(), water_.size(), stream_);
    synchronize(stream_);
    return crop(frame_);
  }

  /// Where a row starts in padded fields. Rows are counted on from one field to the next.
  std::int64_t padded_row(std::int64_t row) const {
    return row / grid_.y.size * padded_cells_ + (row % grid_.y.size + 1) * pitch_ + 1;
  }

  /// Drops the ghost cells in place.
  std::span<const T> crop(std::vector<T>& water) const {
    auto end = water.begin();
    for (std::int64_t row = 0; row < 3 * grid_.y.size; ++row) {
      const auto first = water.begin() + padded_row(row);
      end = std::copy(first, first + grid_.x.size, end);
    }
    return {water.begin(), end};
  }

  std::vector<T> padded(std::span<const T> values) const {
    const std::int64_t rows = values.size() / grid_.x.size;
    std::vector<T> result(rows / grid_.y.size * padded_cells_);
    for (std::int64_t row = 0; row < rows; ++row) {
      std::copy_n(&values[row * grid_.x.size], grid_.x.size, &result[padded_row(row)]);
    }
    return result;
  }

  Grid grid_;
  cudaStream_t stream_;
  std::int64_t pitch_;
  std::int64_t padded_cells_;
  DeviceBuffer<T> water_;
  DeviceBuffer<T> bed_;
  DeviceBuffer<T> old_h_;
  DeviceBuffer<T> old_m_;
  std::vector<T> frame_;
};

}  // namespace

template <class T>
std::unique_ptr<Solver<T>> make_atomic(const Grid& grid, cudaStream_t stream) {
  return std::make_unique<Atomic<T>>(grid, stream);
}
template std::unique_ptr<Solver<float>> make_atomic(const Grid&, cudaStream_t);
template std::unique_ptr<Solver<double>> make_atomic(const Grid&, cudaStream_t);

}  // namespace kerf::fwave
