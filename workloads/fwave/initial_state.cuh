#pragma once

#include "workloads/common/launch.cuh"
#include "workloads/fwave/problem.hpp"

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

}  // namespace kerf::fwave
