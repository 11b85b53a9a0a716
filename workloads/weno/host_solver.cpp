#include "workloads/weno/host_solver.hpp"

#include <algorithm>
#include <kerf/range.hpp>

namespace kerf::weno {
namespace {

constexpr std::size_t kChunk = 1024;

template <class T>
KERF_VECTOR_CLONES T fastest_in_chunk(const T* field, std::size_t points, std::size_t count) {
  // Two loops, because GCC 12 does not vectorise an OpenMP loop whose body makes a struct.
  std::array<T, kChunk> speeds;
  for (std::size_t k = 0; k < count; ++k) speeds[k] = wave_speed(read(field, points, k));
  T fastest = 0;
#pragma omp simd reduction(max : fastest)
  for (std::size_t k = 0; k < count; ++k) fastest = speeds[k] > fastest ? speeds[k] : fastest;
  return fastest;
}

template <class T>
T fastest_wave(const T* field, std::size_t points) {
  const Range range("wave speed");
  T fastest = 0;
#pragma omp parallel for reduction(max : fastest) if (kComponents * points > kFewValues)
  for (std::size_t first = 0; first < points; first += kChunk) {
    const std::size_t count = std::min(kChunk, points - first);
    fastest = std::max(fastest, fastest_in_chunk(field + first, points, count));
  }
  return fastest;
}

}  // namespace

template <class T>
void copy_window(const Grid& grid, const T* field, const Window& window, T* padded) {
  // Columns in [begin, end) are not ghosts, so they lie evenly spaced in the field.
  const int begin = std::max(0, -window.first_column);
  const int end = std::min(window.columns, grid.extent(window.row_axis) - window.first_column);
  const std::size_t stride = window.stride(grid);
  for (int row = 0; row < window.rows; ++row) {
    T* line = padded + static_cast<std::size_t>(row) * window.columns;
    const auto copy_point = [&](int column) {
      const State<T> state = read(field, grid.points(), window.source(grid, column, row));
      for (int c = 0; c < kComponents; ++c) line[c * window.points() + column] = state[c];
    };
    for (int column = 0; column < begin; ++column) copy_point(column);
    for (int column = end; column < window.columns; ++column) copy_point(column);

    const Source source = window.source(grid, begin, row);
    const State<T> signs = {1, T(source.reversed_x ? -1 : 1), T(source.reversed_y ? -1 : 1), 1};
    for (int c = 0; c < kComponents; ++c) {
      const T* from = field + c * grid.points() + source.offset;
      T* to = line + c * window.points() + begin;
      for (int k = 0; k < end - begin; ++k) to[k] = signs[c] * from[k * stride];
    }
  }
}

template <class T>
HostSolver<T>::HostSolver(const Setup& setup)
    : setup_(setup),
      scheme_(setup.scheme<T>()),
      fields_{HostField<T>(setup.grid), HostField<T>(setup.grid), HostField<T>(setup.grid)} {}

template <class T>
void HostSolver<T>::reset() {
  const Grid& grid = setup_.grid;
  T* field = fields_[0].data();
  if (const Flow* flow = std::get_if<Flow>(&setup_.initial)) {
#pragma omp parallel for if (grid.values() > kFewValues)
    for (std::size_t point = 0; point < grid.points(); ++point)
      set_initial_state(*flow, grid, point, field);
  } else {
    std::ranges::copy(std::get<std::span<const double>>(setup_.initial), field);
  }
}

template <class T>
void HostSolver<T>::run() {
  for (std::int64_t step = 0; step < setup_.steps; ++step) {
    const Range range("step");
    const T alpha = fastest_wave(fields_[0].data(), scheme_.grid.points());
    for (int index = 0; index < kStages; ++index) take_stage(stage_of<T>(fields_, index), alpha);
  }
}

template <class T>
void HostSolver<T>::read_field(int stage, std::size_t first, std::span<T> values) const {
  std::copy_n(fields_.at(stage).data() + first, values.size(), values.begin());
}

template void copy_window(const Grid&, const float*, const Window&, float*);
template void copy_window(const Grid&, const double*, const Window&, double*);
template class HostSolver<float>;
template class HostSolver<double>;

}  // namespace kerf::weno
