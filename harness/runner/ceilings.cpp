#include "harness/runner/ceilings.hpp"

#include "harness/protocol/sweep.hpp"
#include "reports/error.hpp"

namespace kerf {

Ceilings measure_ceilings(const SuiteProgram& built_in, protocol::Plan plan,
                          const std::function<void(const std::string& id)>& on_start) {
  plan.pass = protocol::Pass::time;
  plan.max_time_s = 0.05;
  plan.cases =
      protocol::expand({.workload = &protocol::find_workload(built_in.spec(), "ceilings")});
  std::map<std::string, double> rates;
  const auto on_outcome = [&](const protocol::Outcome& outcome) {
    if (!outcome.time_ns || !outcome.work) {
      throw InputError(outcome.id + ": " + outcome.reason.value_or("no result"));
    }
    const auto& work = *outcome.work;
    const double amount = work.flops > 0 ? work.flops : work.bytes > 0 ? work.bytes : work.units;
    rates[outcome.id] = amount / outcome.time_ns->median * 1e9;
  };
  built_in.run(
      plan, {},
      {.on_ready = [](const protocol::Ready&) {}, .on_start = on_start, .on_outcome = on_outcome});
  const auto rate = [&](const std::string& variant, const char* precision = "fp32") {
    return rates.at("ceilings/" + variant + '/' + precision);
  };
  return {.fp32_flops_per_s = rate("fma"),
          .fp64_flops_per_s = rate("fma", "fp64"),
          .memory_bytes_per_s = rate("memory"),
          .l2_bytes_per_s = rate("l2"),
          .pinned_h2d_bytes_per_s = rate("pinned_h2d"),
          .pinned_d2h_bytes_per_s = rate("pinned_d2h"),
          .pageable_h2d_bytes_per_s = rate("pageable_h2d"),
          .pageable_d2h_bytes_per_s = rate("pageable_d2h"),
          .launch_ns = 1e9 / rate("launch")};
}

}  // namespace kerf
