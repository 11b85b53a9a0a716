#include <algorithm>

#include "workloads/common/launch.cuh"
#include "workloads/weno/device_solver.cuh"

namespace kerf::weno {

template <class T>
__global__ void fill_initial(Flow flow, Grid grid, T* field) {
  if (thread_index() < grid.points()) set_initial_state(flow, grid, thread_index(), field);
}

template <class T>
__global__ void fastest_wave(const T* __restrict__ field, std::size_t points, T* alpha) {
  T fastest = 0;
  for (std::size_t point = thread_index(); point < points; point += gridDim.x * blockDim.x) {
    fastest = max(fastest, wave_speed(read(field, points, point)));
  }
  raise_to_warp_maximum(alpha, fastest);
}

template <class T>
DeviceSolver<T>::DeviceSolver(const Setup& setup, cudaStream_t stream)
    : scheme_(setup.scheme<T>()),
      steps_(setup.steps),
      stream_(stream),
      initial_(setup.grid.values()) {
  for (DeviceBuffer<T>& values : fields_) values = DeviceBuffer<T>(initial_.size());
  if (const Flow* flow = std::get_if<Flow>(&setup.initial)) {
    launch(fill_initial<T>, thread_for_each(setup.grid.points(), stream), *flow, setup.grid,
           initial_.data());
  } else {
    const auto values = std::get<std::span<const double>>(setup.initial);
    initial_.upload(std::vector<T>(values.begin(), values.end()));
  }
  search_blocks_ = std::min(blocks_for(setup.grid.points(), usual_threads),
                            resident_blocks(fastest_wave<T>, usual_threads));
}

template <class T>
void DeviceSolver<T>::reset() {
  copy_async(fields_[0].data(), initial_.data(), initial_.size(), stream_);
}

template <class T>
void DeviceSolver<T>::read_field(int stage, std::size_t first, std::span<T> values) const {
  copy_async(values.data(), fields_.at(stage).data() + first, values.size(), stream_);
  synchronize(stream_);
}

template <class T>
void DeviceSolver<T>::find_alpha(T* alpha) const {
  check(cudaMemsetAsync(alpha, 0, sizeof(T), stream_), "clear the wave speed");
  launch(fastest_wave<T>, {search_blocks_, usual_threads, stream_}, fields_[0].data(),
         scheme_.grid.points(), alpha);
}

template class DeviceSolver<float>;
template class DeviceSolver<double>;

}  // namespace kerf::weno
