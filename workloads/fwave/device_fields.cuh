#pragma once

#include "workloads/common/launch.cuh"
#include "workloads/fwave/solver.hpp"

namespace kerf::fwave {

/// `fields` has `ring` ghost cells on every side, which start dry.
template <class T>
__global__ void set_initial_state(Fields<T> fields, Grid grid, int ring, Problem problem) {
  const auto index = static_cast<std::int64_t>(thread_index());
  const auto pitch = grid.x.size + 2 * ring;
  const auto i = index % pitch - ring;
  const auto j = index / pitch - ring;
  if (j >= grid.y.size + ring) return;
  const bool inside = grid.x.contains(i) && grid.y.contains(j);
  fields.set(index, inside ? problem.cell<T>(grid, i, j) : Cell<T>{});
}

template <class T>
__global__ void gather_water(Fields<T> to, Fields<T> from, const std::int64_t* cells,
                             std::size_t count) {
  const auto i = thread_index();
  if (i < count) to.set_water(i, from.get(cells[i]));
}

template <class T>
std::vector<T> fetch_water(Fields<T> fields, const CellList& cells, cudaStream_t stream) {
  const DeviceBuffer<std::int64_t> places(cells);
  const DeviceBuffer<T> water(3 * cells.size());
  launch(gather_water<T>, thread_for_each(cells.size(), stream),
         Fields<T>::of(water.data(), nullptr, std::ssize(cells)), fields, places.data(),
         cells.size());
  return water.to_host();
}

}  // namespace kerf::fwave
