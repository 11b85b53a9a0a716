#include <fmt/format.h>

#include <kerf/registry.hpp>

#include "workloads/common/portable.hpp"
#include "workloads/rk4/ensemble.hpp"
#include "workloads/rk4/reference.hpp"

namespace kerf::rk4 {
namespace {

constexpr double flops_per_step = 75;
constexpr double chaotic_rho = 19.7;

Sweep sweep_of(const Params& params) {
  return {.count = static_cast<std::size_t>(params.integer("trajectories")),
          .rho_min = params.real("rho_min"),
          .rho_max = params.real("rho_max"),
          .dt = params.real("dt")};
}

void resolve(Params& params) {
  auto sweep = sweep_of(params);
  if (sweep.rho_min > sweep.rho_max) {
    throw ParamError("rho_min", fmt::format("{} is above rho_max, {}: set both ends of the range",
                                            sweep.rho_min, sweep.rho_max));
  }
  const auto steps = params.integer("steps");
  if (!blows_up(sweep, steps)) return;
  while (blows_up(sweep, steps)) sweep.dt /= 2;
  throw ParamError("dt", fmt::format("the scheme is unstable at {} over this range of rho: try {}",
                                     params.real("dt"), sweep.dt));
}

template <class T>
void report(Case& c, const Sweep& sweep, Ensemble<T>& ensemble, std::int64_t steps) {
  auto states = ensemble.states();
  const auto last = Vectors<T>{states.data(), sweep.count}.get(sweep.count - 1);
  c.output("last_state", {last.x, last.y, last.z});
  c.answer(states, sweep.rho_max <= chaotic_rho
                       ? ""
                       : fmt::format("trajectories are chaotic above rho = {}", chaotic_rho));

  for (const auto checkpoint : checkpoints(steps)) {
    if (checkpoint != steps) {
      ensemble.reset();
      ensemble.advance(checkpoint);
      states = ensemble.states();
    }
    const auto& expected = c.reference([&] { return reference_states(sweep, checkpoint); },
                                       std::to_string(checkpoint));
    if (const auto check = judge<T>(sweep, checkpoint, states, expected)) c.check(*check);
  }
}

template <class T>
void run(Case& c, MakeEnsemble<T> make) {
  const auto sweep = sweep_of(c.params());
  const auto steps = c.integer("steps");
  const auto count = static_cast<double>(sweep.count);
  const double units = count * static_cast<double>(steps);
  c.work({.flops = flops_per_step * units,
          .bytes = 7 * sizeof(T) * count,
          .units = units,
          .unit = "trajectory step"});

  const auto ensemble = make(sweep, c.stream());
  c.measure([&] { ensemble->advance(steps); }, [&] { ensemble->reset(); });
  if (c.checking()) report(c, sweep, *ensemble, steps);
}

/// From the values kept for each trajectory. A check holds up to six more on the host.
auto footprint(double device_values, double host_values) {
  return [=](const Params& params, std::size_t value_bytes) {
    const double bytes = static_cast<double>(params.integer("trajectories")) * value_bytes;
    return Footprint{device_values * bytes, (host_values + 6) * bytes};
  };
}

}  // namespace

void register_workload(Registry& registry) {
  auto& workload =
      registry.add("rk4", "an ensemble of Lorenz systems, by the classical Runge-Kutta method")
          .integer("trajectories", {7680}, {"independent systems, one for each rho", 1, 1e11})
          .integer("steps", {1000}, {"steps of each trajectory", 1, 1e9})
          .real("dt", {0.01}, {"length of a step", 1e-12, 1})
          .real("rho_min", {0}, {"rho of the first trajectory", -1e6, 1e6})
          .real("rho_max", {21}, {"rho of the last trajectory", -1e6, 1e6})
          .resolve(resolve);

  workload.variant({.name = "cpu",
                    .summary = "OpenMP, with a trajectory in each vector lane",
                    .on_cpu = true,
                    .footprint = footprint(0, 4)},
                   []<class T>(Case& c) { run<T>(c, make_cpu<T>); });
  workload.variant({.name = "staged",
                    .summary = "a kernel for each array operation, and a norm read back every step",
                    .footprint = footprint(19, 0)},
                   []<class T>(Case& c) { KERF_ON_GPU(c, run<T>(c, make_staged<T>)); });
  workload.variant({.name = "tuned",
                    .summary = "one kernel, with the state in registers",
                    .footprint = footprint(4, 0)},
                   []<class T>(Case& c) { KERF_ON_GPU(c, run<T>(c, make_tuned<T>)); });
}

}  // namespace kerf::rk4
