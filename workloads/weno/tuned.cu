// The `tuned` variant: one kernel for each stage, replayed from graphs.

#include <algorithm>
#include <optional>

#include "workloads/common/launch.cuh"
#include "workloads/weno/fused_stage.cuh"

namespace kerf::weno {
namespace {

/// Enough to hide a graph's launch, and few enough to build it quickly.
constexpr std::int64_t kStepsInGraph = 32;

template <class T>
auto kernel_for(const Tiling& tiling) {
  if (tiling.folded_axis == kNoAxis) return &fused_stage<T, kNoAxis>;
  return tiling.folded_axis == 0 ? &fused_stage<T, 0> : &fused_stage<T, 1>;
}

template <class T>
Tiling tiling_for_this_device(const Grid& grid) {
  const int bytes = device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / kResidentTiles -
                    device_attribute(cudaDevAttrReservedSharedMemoryPerBlock);
  const Tiling tiling =
      choose_tiling(grid, device_attribute(cudaDevAttrMultiProcessorCount), bytes / sizeof(T));
  check(cudaFuncSetAttribute(kernel_for<T>(tiling), cudaFuncAttributeMaxDynamicSharedMemorySize,
                             bytes),
        "reserve shared memory");
  return tiling;
}

template <class T>
class TunedSolver final : public DeviceSolver<T> {
 public:
  TunedSolver(const Setup& setup, cudaStream_t stream)
      : DeviceSolver<T>(setup, stream),
        tiling_(tiling_for_this_device<T>(setup.grid)),
        repeats_((setup.steps - 1) / kStepsInGraph),
        opening_(stream, [this] {
          this->find_alpha(alphas_.data());
          launch_steps(this->steps_ - repeats_ * kStepsInGraph);
        }) {
    if (repeats_ > 0) repeated_.emplace(stream, [this] { launch_steps(kStepsInGraph); });
  }

  void run() override {
    opening_.launch(this->stream_);
    for (std::int64_t k = 0; k < repeats_; ++k) repeated_->launch(this->stream_);
  }

 private:
  void launch_steps(std::int64_t steps) const {
    const LaunchShape shape{static_cast<unsigned>(tiling_.tiles), kTileThreads, this->stream_,
                            tiling_.shared_values() * sizeof(T)};
    for (std::int64_t k = 0; k < steps * kStages; ++k) {
      launch(kernel_for<T>(tiling_), shape, this->scheme_, tiling_, this->stage(k % kStages),
             alphas_.data());
    }
  }

  Tiling tiling_;
  DeviceBuffer<T> alphas_{kStages};
  std::int64_t repeats_;
  Graph opening_;
  std::optional<Graph> repeated_;
};

}  // namespace

template <class T>
std::unique_ptr<Solver<T>> make_tuned(const Setup& setup, cudaStream_t stream) {
  return std::make_unique<TunedSolver<T>>(setup, stream);
}

template MakeSolver<float> make_tuned<float>;
template MakeSolver<double> make_tuned<double>;

}  // namespace kerf::weno
