#pragma once

#include <kerf/registry.hpp>
#include <span>

#include "workloads/dda/physics.hpp"

namespace kerf::dda {

struct Problem {
  Particle particle;
  /// Solves for the incident field if true; multiplies `noise_field` once if not.
  bool solve;
  double tolerance;
  int max_iterations;
};

/// Declares the parameters, with their defaults and the rules between them.
void declare_params(Workload& workload);

/// The particle's box. Unlike `problem_from`, it takes no time at any size.
Box box_from(const Params& params);
Problem problem_from(const Params& params);

struct Efficiencies {
  double extinction;
  double absorption;
};

Efficiencies efficiencies(const Particle& particle, std::span<const Complex<double>> solution);

}  // namespace kerf::dda
