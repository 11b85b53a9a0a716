#pragma once

#include "workloads/common/launch.cuh"
#include "workloads/dda/physics.hpp"

namespace kerf::dda {

/// Writes the corner `part` of the circulant, one component after another.
template <class T>
static __global__ void fill_circulant(Particle particle, Box padded, Box part, Complex<T>* values) {
  const std::size_t i = thread_index();
  if (i >= part.size()) return;
  const Symmetric<T> block = circulant<T>(particle, padded, part.cell(i));
  for (int k = 0; k < 6; ++k) values[k * part.size() + i] = block[k];
}

}  // namespace kerf::dda
