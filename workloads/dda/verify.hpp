#pragma once

#include <kerf/case.hpp>

#include "workloads/dda/system.hpp"

namespace kerf::dda {

/// The real and imaginary parts, in turn.
inline std::span<const double> parts_of(const Vector& vector) {
  return {&vector.front().re, 2 * vector.size()};
}

/// A times `noise_field`, by the `cpu` variant in FP64.
Vector reference_product(const Problem& problem);

/// How far apart the elements are that the check reads. With 1 it runs the `cpu` variant's product;
/// a large product is sampled instead.
std::size_t result_stride(const Box& box, bool solve);

/// Gives `c` its checks, its answer and its outputs. `epsilon` is that of the variant's precision.
void verify(Case& c, const Problem& problem, const Vector& result, const Convergence& convergence,
            double epsilon);

}  // namespace kerf::dda
