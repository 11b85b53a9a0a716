// The `flat` and `dynamic` variants: the GPU computes the flux differences, and the host does the
// rest, so the whole state crosses the bus both ways in every stage.

#include <algorithm>
#include <kerf/range.hpp>

#include "workloads/weno/dynamic/children.cuh"
#include "workloads/weno/dynamic/limits.hpp"
#include "workloads/weno/host_solver.hpp"

namespace kerf::weno {

template <class T>
__global__ void flat_sweep(PaddedSweep<T> sweep) {
  const std::size_t point = thread_index();
  if (point >= sweep.scheme.grid.points()) return;
  for (int component = 0; component < kComponents; ++component) sweep.compute(point, component);
}

namespace {

template <class T>
class RoundTripSolver : public HostSolver<T> {
 public:
  RoundTripSolver(const Setup& setup, cudaStream_t stream)
      : HostSolver<T>(setup),
        streams_{stream, y_stream_.get()},
        whole_{0, -kGhosts, -kGhosts, setup.grid.nx + 2 * kGhosts, setup.grid.ny + 2 * kGhosts},
        padded_(kComponents * whole_.points()),
        device_padded_(padded_.size()),
        changes_{HostField<T>(setup.grid), HostField<T>(setup.grid)},
        device_changes_{DeviceBuffer<T>(setup.grid.values()),
                        DeviceBuffer<T>(setup.grid.values())} {}

 protected:
  virtual void queue(const PaddedSweep<T>& sweep, cudaStream_t stream) = 0;

 private:
  void take_stage(const Stage<T>& stage, T alpha) final {
    const Grid& grid = this->scheme().grid;
    {
      const Range range("boundaries");
      copy_window(grid, stage.input, whole_, padded_.data());
    }
    find_changes(alpha);
    const Range range("update");
    const T* along_x = changes_[0].data();
    const T* along_y = changes_[1].data();
    for (std::size_t k = 0; k < grid.values(); ++k) {
      stage.output[k] =
          stage_result(stage.index, stage.start[k], stage.input[k], along_x[k] + along_y[k]);
    }
  }

  void find_changes(T alpha) {
    const Range range("fluxes");
    copy_async(device_padded_.data(), padded_.data(), padded_.size(), streams_[0]);
    uploaded_.record(streams_[0]);
    uploaded_.hold(streams_[1]);
    for (int axis = 0; axis < 2; ++axis) {
      queue({this->scheme(), axis, alpha, device_padded_.data(), device_changes_[axis].data()},
            streams_[axis]);
    }
    for (int axis = 0; axis < 2; ++axis) {
      const DeviceBuffer<T>& change = device_changes_[axis];
      copy_async(changes_[axis].data(), change.data(), change.size(), streams_[axis]);
      synchronize(streams_[axis]);
    }
  }

  Stream y_stream_;
  std::array<cudaStream_t, 2> streams_;
  Event uploaded_;
  Window whole_;
  std::vector<T> padded_;
  DeviceBuffer<T> device_padded_;
  std::array<HostField<T>, 2> changes_;
  std::array<DeviceBuffer<T>, 2> device_changes_;
};

template <class T>
class FlatSolver final : public RoundTripSolver<T> {
 public:
  using RoundTripSolver<T>::RoundTripSolver;

 private:
  void queue(const PaddedSweep<T>& sweep, cudaStream_t stream) override {
    launch(flat_sweep<T>, thread_for_each(sweep.scheme.grid.points(), stream), sweep);
  }
};

/// Makes room for pending child launches, and gives the device its memory back afterwards.
class PendingLaunchRoom {
 public:
  explicit PendingLaunchRoom(std::size_t launches) {
    check(cudaDeviceGetLimit(&before_, kLimit), "read the limit on child launches");
    check(cudaDeviceSetLimit(kLimit, before_ + launches), "make room for child launches");
  }
  PendingLaunchRoom(const PendingLaunchRoom&) = delete;
  PendingLaunchRoom& operator=(const PendingLaunchRoom&) = delete;
  ~PendingLaunchRoom() { (void)cudaDeviceSetLimit(kLimit, before_); }

 private:
  static constexpr cudaLimit kLimit = cudaLimitDevRuntimePendingLaunchCount;
  std::size_t before_ = 0;
};

template <class T>
class DynamicSolver final : public RoundTripSolver<T> {
 public:
  DynamicSolver(const Setup& setup, cudaStream_t stream)
      : RoundTripSolver<T>(setup, stream),
        stream_(stream),
        room_(most_pending_children(setup.grid)),
        failure_(std::span<const cudaError_t>(std::array{cudaSuccess})) {}

  void run() override {
    RoundTripSolver<T>::run();
    cudaError_t failure = cudaSuccess;
    copy_async(&failure, failure_.data(), 1, stream_);
    synchronize(stream_);
    check(failure, "launch a child grid");
  }

 private:
  void queue(const PaddedSweep<T>& sweep, cudaStream_t stream) override {
    const std::size_t points = sweep.scheme.grid.points();
    for (std::size_t first = 0; first < points; first += kMostParents) {
      launch_parents(sweep, first, std::min(kMostParents, points - first), failure_.data(), stream);
    }
  }

  cudaStream_t stream_;
  PendingLaunchRoom room_;
  DeviceBuffer<cudaError_t> failure_;
};

}  // namespace

template <class T>
std::unique_ptr<Solver<T>> make_flat(const Setup& setup, cudaStream_t stream) {
  return std::make_unique<FlatSolver<T>>(setup, stream);
}

template <class T>
std::unique_ptr<Solver<T>> make_dynamic(const Setup& setup, cudaStream_t stream) {
  return std::make_unique<DynamicSolver<T>>(setup, stream);
}

template MakeSolver<float> make_flat<float>;
template MakeSolver<double> make_flat<double>;
template MakeSolver<float> make_dynamic<float>;
template MakeSolver<double> make_dynamic<double>;

}  // namespace kerf::weno
