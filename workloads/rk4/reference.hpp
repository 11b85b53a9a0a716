#pragma once

#include <cstdint>
#include <kerf/check.hpp>
#include <optional>
#include <span>
#include <vector>

#include "workloads/rk4/ensemble.hpp"

// No one tolerance suits a sweep: most trajectories forget their rounding errors, and some
// multiply them by a million. So the reference also works out how far each can drift.

namespace kerf::rk4 {

/// The step counts to check a run at. The short ones see a wrong step, which a trajectory that has
/// settled hides, and they cover the trajectories that are chaotic by the end.
std::vector<std::int64_t> checkpoints(std::int64_t steps);

/// For an even sample of the sweep, or all of a small one, five numbers each: x, y and z after
/// `steps` in FP64, a first-order bound on their rounding error in units of epsilon, and the most
/// that this bound ever was of the state's size.
std::vector<double> reference_states(const Sweep& sweep, std::int64_t steps);

/// The trajectory nearest to its bound, of those that precision T can follow this far, if any.
template <class T>
std::optional<Check> judge(const Sweep& sweep, std::int64_t steps, std::span<const T> states,
                           std::span<const double> reference);

/// Whether the scheme overflows early on at either end of the sweep.
bool blows_up(const Sweep& sweep, std::int64_t steps);

}  // namespace kerf::rk4
