#include <array>
#include <utility>

#include "workloads/fwave/device_fields.cuh"
#include "workloads/fwave/march.cuh"

namespace kerf::fwave {
namespace {

template <class T, bool Turned>
auto kernel_for(std::int64_t rows) {
  constexpr std::array in_place = {march_in_place<T, Turned, 1>, march_in_place<T, Turned, 2>,
                                   march_in_place<T, Turned, 3>, march_in_place<T, Turned, 4>};
  static_assert(in_place.size() == most_rows_in_place);
  return rows <= most_rows_in_place ? in_place[rows - 1] : march<T, Turned>;
}

template <class T>
class Tuned final : public Solver<T> {
 public:
  Tuned(const Grid& grid, cudaStream_t stream)
      : grid_(grid),
        stream_(stream),
        kernel_(needs_turning(grid) ? kernel_for<T, true>(grid.x.size)
                                    : kernel_for<T, false>(grid.y.size)),
        bands_(cut_into_bands(grid, resident_blocks(kernel_, march_threads))),
        water_(3 * grid.cells()),
        next_(water_.size()),
        bed_(grid.cells()) {}

  void reset(const Problem& problem) override {
    launch(set_initial_state<T>, thread_for_each(bed_.size(), stream_), view(water_), grid_, 0,
           problem);
  }

  void load(std::span<const T> water, std::span<const T> bed) override {
    water_.upload(water);
    bed_.upload(bed);
  }

  void prepare_frames() override {
    set_aside_ = DeviceBuffer<T>(water_.size());
    frame_ = PinnedBuffer<T>(water_.size());
  }

  void advance(const Schedule& schedule, const FrameSink<T>& write_frame) override {
    const bool frames = schedule.frames > 0;
    for (std::int64_t interval = 0; interval < schedule.intervals(); ++interval) {
      if (frames) start_fetching_frame();
      const auto steps = schedule.steps_in(interval);
      for (std::int64_t done = 0; done < steps; done += stages) {
        pass(static_cast<int>(std::min<std::int64_t>(stages, steps - done)), schedule.dt_over_dx);
        // The frame's buffer leaves the rotation while it is being read.
        if (frames && done == 0) std::swap(next_, set_aside_);
      }
      if (frames) {
        frame_fetched_.wait();
        write_frame({frame_.data(), frame_.size()});
      }
    }
  }

  [[nodiscard]] std::vector<T> water_at(const CellList& cells) const override {
    return fetch_water(view(water_), cells, stream_);
  }

 private:
  Fields<T> view(const DeviceBuffer<T>& water) const {
    return Fields<T>::of(water.data(), bed_.data(), grid_.cells());
  }

  void pass(int steps, double dt_over_dx) {
    auto from = view(water_);
    auto to = view(next_);
    if (bands_.turned) {
      std::swap(from.hu, from.hv);
      std::swap(to.hu, to.hv);
    }
    launch(kernel_, {bands_.blocks(), march_threads, stream_}, from, to, bands_,
           Timetable(bands_, steps), T(dt_over_dx));
    std::swap(water_, next_);
  }

  void start_fetching_frame() {
    frame_ready_.record(stream_);
    frame_ready_.hold(frame_stream_.get());
    copy_async(frame_.data(), water_.data(), water_.size(), frame_stream_.get());
    frame_fetched_.record(frame_stream_.get());
  }

  Grid grid_;
  cudaStream_t stream_;
  decltype(&march<T, false>) kernel_;
  Bands bands_;
  DeviceBuffer<T> water_;
  DeviceBuffer<T> next_;
  DeviceBuffer<T> bed_;

  DeviceBuffer<T> set_aside_;
  PinnedBuffer<T> frame_;
  Stream frame_stream_;
  Event frame_ready_;
  Event frame_fetched_;
};

}  // namespace

template <class T>
std::unique_ptr<Solver<T>> make_tuned(const Grid& grid, cudaStream_t stream) {
  return std::make_unique<Tuned<T>>(grid, stream);
}
template std::unique_ptr<Solver<float>> make_tuned(const Grid&, cudaStream_t);
template std::unique_ptr<Solver<double>> make_tuned(const Grid&, cudaStream_t);

}  // namespace kerf::fwave
