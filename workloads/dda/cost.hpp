#pragma once

#include <kerf/registry.hpp>

#include "workloads/dda/system.hpp"

namespace kerf::dda {

/// The same for every variant: that of five pruned passes, and of the solver's four loops.
Work nominal_work(const Problem& problem, int iterations, std::size_t value_bytes);

Footprint cpu_footprint(const Params& params, std::size_t value_bytes);
Footprint host_solver_footprint(const Params& params, std::size_t value_bytes);
Footprint cufft_footprint(const Params& params, std::size_t value_bytes);
Footprint tuned_footprint(const Params& params, std::size_t value_bytes);

}  // namespace kerf::dda
