#pragma once

#include <kerf/cuda.hpp>

#include "workloads/dda/butterfly.hpp"
#include "workloads/dda/pass_plan.hpp"

// The kernels of the `tuned` variant. All pointers are to the device's memory.

namespace kerf::dda {

template <class T>
struct PassData {
  const Complex<T>* in;
  /// May be `in`, if the pass neither pads nor crops.
  Complex<T>* out;
  const Complex<T>* twiddles;
};

template <class T>
void launch_forward(const StridedPass& pass, const PassData<T>& data, cudaStream_t stream);

/// `margins`, unless null, holds for each of the `inner` lines how many cells at both its ends are
/// empty, and are set to zero.
template <class T>
void launch_inverse(const StridedPass& pass, const PassData<T>& data, const unsigned* margins,
                    cudaStream_t stream);

/// The transformed circulant, as [component][octant row][slot]. With Q a quarter of the length
/// along x, slot q Q + b holds output q of the innermost butterfly b, for q = 0 and 1; the last
/// slot is the Nyquist frequency. Outputs 3 and 2 are mirror images of slots p and Q + p, where p
/// is the butterfly's partner.
template <class T>
struct OctantView {
  const Complex<T>* values;
  const MirrorRow* rows;
  const unsigned* partners;
};

template <class T>
void launch_fused(const FusedPass& pass, const PassData<T>& data, const OctantView<T>& octant,
                  cudaStream_t stream);

}  // namespace kerf::dda
