// The `capped` and `split` variants: the state stays on the device, and a thread takes a point.

#include <kerf/range.hpp>

#include "workloads/weno/device_solver.cuh"
#include "workloads/weno/point.cuh"

namespace kerf::weno {

template <class T>
__device__ __forceinline__ Stencil<T> stencil_in(const T* field, const Grid& grid,
                                                 std::size_t point, int axis) {
  return gather<T>(grid, point, axis,
                   [&](int i, int j) { return read(field, grid.points(), locate(grid, i, j)); });
}

/// Room for 32 values: 64 registers in double, and 32 in float, which would fit in 64.
template <class T>
constexpr int kRegisterCap = 32 * sizeof(T) / 4;

template <class T>
__global__ void __maxnreg__(kRegisterCap<T>)
    capped_stage(Scheme<T> scheme, Stage<T> stage, const T* alpha) {
  const Grid& grid = scheme.grid;
  const std::size_t point = thread_index();
  if (point >= grid.points()) return;
  const Stencil<T> along_x = stencil_in(stage.input, grid, point, 0);
  const Stencil<T> along_y = stencil_in(stage.input, grid, point, 1);
#pragma unroll
  for (int c = 0; c < kComponents; ++c) {
    const T change =
        change_along(scheme, along_x, c, 0, *alpha) + change_along(scheme, along_y, c, 1, *alpha);
    const std::size_t k = c * grid.points() + point;
    stage.output[k] = stage_result(stage.index, stage.start[k], along_x[kGhosts][c], change);
  }
}

/// The part along x sets `change`, and the part along y adds to it.
template <class T, int kAxis>
__global__ void split_sweep(Scheme<T> scheme, const T* input, const T* alpha, T* change) {
  const Grid& grid = scheme.grid;
  const std::size_t point = thread_index();
  if (point >= grid.points()) return;
  const Stencil<T> stencil = stencil_in(input, grid, point, kAxis);
#pragma unroll
  for (int c = 0; c < kComponents; ++c) {
    T& total = change[c * grid.points() + point];
    total = (kAxis == 0 ? 0 : total) + change_along(scheme, stencil, c, kAxis, *alpha);
  }
}

template <class T>
__global__ void split_update(Stage<T> stage, const T* change, std::size_t values) {
  const std::size_t k = thread_index();
  if (k >= values) return;
  stage.output[k] = stage_result(stage.index, stage.start[k], stage.input[k], change[k]);
}

namespace {

template <class T>
class PerPointSolver : public DeviceSolver<T> {
 public:
  using DeviceSolver<T>::DeviceSolver;

  void run() final {
    for (std::int64_t step = 0; step < this->steps_; ++step) {
      const Range range("step");
      this->find_alpha(alpha_.data());
      for (int index = 0; index < kStages; ++index) queue(this->stage(index), alpha_.data());
    }
  }

 protected:
  virtual void queue(const Stage<T>& stage, const T* alpha) const = 0;

 private:
  DeviceBuffer<T> alpha_{1};
};

template <class T>
class CappedSolver final : public PerPointSolver<T> {
 public:
  using PerPointSolver<T>::PerPointSolver;

 private:
  void queue(const Stage<T>& stage, const T* alpha) const override {
    const Scheme<T>& scheme = this->scheme_;
    launch(capped_stage<T>, thread_for_each(scheme.grid.points(), this->stream_), scheme, stage,
           alpha);
  }
};

template <class T>
class SplitSolver final : public PerPointSolver<T> {
 public:
  using PerPointSolver<T>::PerPointSolver;

 private:
  void queue(const Stage<T>& stage, const T* alpha) const override {
    const Scheme<T>& scheme = this->scheme_;
    const LaunchShape points = thread_for_each(scheme.grid.points(), this->stream_);
    const LaunchShape values = thread_for_each(change_.size(), this->stream_);
    launch(split_sweep<T, 0>, points, scheme, stage.input, alpha, change_.data());
    launch(split_sweep<T, 1>, points, scheme, stage.input, alpha, change_.data());
    launch(split_update<T>, values, stage, change_.data(), change_.size());
  }

  DeviceBuffer<T> change_{this->scheme_.grid.values()};
};

}  // namespace

template <class T>
std::unique_ptr<Solver<T>> make_capped(const Setup& setup, cudaStream_t stream) {
  return std::make_unique<CappedSolver<T>>(setup, stream);
}

template <class T>
std::unique_ptr<Solver<T>> make_split(const Setup& setup, cudaStream_t stream) {
  return std::make_unique<SplitSolver<T>>(setup, stream);
}

template MakeSolver<float> make_capped<float>;
template MakeSolver<double> make_capped<double>;
template MakeSolver<float> make_split<float>;
template MakeSolver<double> make_split<double>;

}  // namespace kerf::weno
