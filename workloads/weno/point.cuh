#pragma once

#include "workloads/common/launch.cuh"
#include "workloads/weno/grid.hpp"

// The plain way to write the scheme for a GPU: a thread takes one point, and computes the faces
// on both sides of it, as its neighbours will again.

namespace kerf::weno {

/// A point and its neighbours along one axis.
template <class T>
using Stencil = std::array<State<T>, 2 * kGhosts + 1>;

/// `state_at(i, j)` must cover the ghost layers.
template <class T, class StateAt>
__device__ __forceinline__ Stencil<T> gather(const Grid& grid, std::size_t point, int axis,
                                             StateAt state_at) {
  const auto [i, j] = grid.indices(point);
  Stencil<T> stencil;
#pragma unroll
  for (int k = -kGhosts; k <= kGhosts; ++k) {
    stencil[k + kGhosts] = axis == 0 ? state_at(i + k, j) : state_at(i, j + k);
  }
  return stencil;
}

/// One axis's part of dt L, for one component at the stencil's middle.
template <class T>
__device__ __forceinline__ T change_along(const Scheme<T>& scheme, const Stencil<T>& stencil,
                                          int component, int axis, T alpha) {
  const Splitter<T> split(component, axis, alpha);
  FaceStencil<T> face;
  T behind = 0;
#pragma unroll
  for (int k = 0; k <= 2 * kGhosts; ++k) {
    const State<T>& state = stencil[k];
    const Primitives<T> flow = primitives(state);
    // Indexing by a variable would move the stencil from registers to local memory.
    T value = state[0];
#pragma unroll
    for (int c = 1; c < kComponents; ++c) value = c == component ? state[c] : value;
    if (k == 2 * kGhosts) behind = face.flux();
    face.push(split(value, axis == 0 ? flow.velocity[0] : flow.velocity[1], flow.pressure));
  }
  return (axis == 0 ? scheme.gain[0] : scheme.gain[1]) * (face.flux() - behind);
}

/// The work along one axis in a stage, on a field whose ghost layers the host has filled.
template <class T>
struct PaddedSweep {
  Scheme<T> scheme;
  int axis;
  T alpha;
  const T* padded;
  T* change;

  __device__ __forceinline__ void compute(std::size_t point, int component) const {
    const Grid wide{scheme.grid.nx + 2 * kGhosts, scheme.grid.ny + 2 * kGhosts};
    const Stencil<T> stencil = gather<T>(scheme.grid, point, axis, [&](int i, int j) {
      return read(padded, wide.points(), wide.offset(i + kGhosts, j + kGhosts));
    });
    change[component * scheme.grid.points() + point] =
        change_along(scheme, stencil, component, axis, alpha);
  }
};

}  // namespace kerf::weno
