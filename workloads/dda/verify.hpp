#pragma once

#include <kerf/case.hpp>

#include "workloads/dda/system.hpp"

namespace kerf::dda {

using Vector = std::vector<Complex<double>>;

/// The real and imaginary parts, in turn.
inline std::span<const double> parts_of(const Vector& vector) {
  return {&vector.front().re, 2 * vector.size()};
}

/// A times `noise_field`, by the `cpu` variant in FP64.
Vector reference_product(const Problem& problem);

/// The three components at `cell` of A times `noise_field`, summed with no FFT.
std::array<Complex<double>, 3> direct_sum(const Particle& particle, Index3 cell);

/// |E - A x| / |E|, with the `cpu` variant's product in FP64.
double true_residual(const Particle& particle, const Vector& solution);

/// Whether checking this case runs the `cpu` variant's product.
bool checks_with_cpu_product(const Box& box, bool solve);

/// Gives `c` its checks, its answer and its outputs. `epsilon` is that of the variant's precision.
void verify(Case& c, const Problem& problem, const Vector& result, const Convergence& convergence,
            double epsilon);

}  // namespace kerf::dda
