#include "reports/tables/method.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "reports/format.hpp"
#include "reports/interval.hpp"

namespace kerf {
namespace {

std::string range_of(const std::set<std::int64_t>& values) {
  if (values.size() == 1) return std::to_string(*values.begin());
  return fmt::format("{} to {}", *values.begin(), *values.rbegin());
}

}  // namespace

std::string describe_setup(const RunReport& report) {
  const Machine& machine = report.machine;
  const auto on_cpu = [](const CaseResult& result) { return result.processor != Processor::gpu; };
  std::vector<std::string> parts;
  if (machine.gpu) parts.push_back(machine.gpu->name);
  if (machine.gpu && machine.driver) parts.push_back("driver " + *machine.driver);
  if (machine.gpu && machine.cuda) parts.push_back("CUDA " + *machine.cuda);
  if (!machine.gpu || std::ranges::any_of(report.cases, on_cpu)) {
    parts.push_back("CPU cases on " + machine.cpu.value_or("an unknown processor"));
    if (machine.cpu_threads) parts.back() += fmt::format(" ({} threads)", *machine.cpu_threads);
  }
  const auto& fast_math = report.build.fast_math;
  return fmt::format("{}; {}, fast math {}{}.", fmt::join(parts, ", "),
                     report.build.compiler.value_or("compiler unknown"),
                     fast_math ? (*fast_math ? "on" : "off") : "unknown",
                     report.commit ? "; commit " + *report.commit : "");
}

std::vector<std::string> method_of(const PrecisionRows& table) {
  std::vector<std::string> setups;
  std::set<std::int64_t> processes, samples, sampled_values;
  bool is_complete = true;
  bool passes_ceiling = false;
  std::set<const RunReport*> described;
  for (const auto& row : table.rows) {
    is_complete &= row.report->complete;
    if (described.insert(row.report).second) {
      auto setup = "Device: " + describe_setup(*row.report);
      if (std::ranges::find(setups, setup) == setups.end()) setups.push_back(std::move(setup));
    }
    for (const auto& [precision, result] : row.cases) {
      if (has_time(result)) {
        processes.insert(std::ssize(result->time_ns->process_medians));
        samples.insert(result->time_ns->samples);
      }
      passes_ceiling |= result->throughput && result->throughput->flops_share > 1.0;
      const auto& accuracy = result->accuracy;
      if (accuracy && accuracy->relative_l2 && accuracy->values < accuracy->of_values) {
        sampled_values.insert(accuracy->values);
      }
    }
  }

  std::vector<std::string> method;
  if (!is_complete) method.emplace_back("The run was cut off, so cases or passes may be missing.");
  if (!processes.empty()) {
    const bool is_repeated = *processes.rbegin() > 1;
    method.push_back(fmt::format(
        "Time: one whole invocation with no tracer attached; the median {}, from {}. "
        "Speed-up: the fp64 time over the other{}, with its 95% interval {}.",
        is_repeated ? fmt::format("of the medians of {} processes", range_of(processes))
                    : "in one process",
        samples == std::set<std::int64_t>{1} ? "one sample" : range_of(samples) + " samples",
        table.compares_devices ? ", or the first device's time over this one's" : "",
        is_repeated ? "across processes"
                    : fmt::format("for an assumed drift of {} between processes",
                                  format_percent(kAssumedDrift))));
  }
  method.push_back(fmt::format(
      "Error: the L2 norm of the difference from the fp64 answer to the same input, over the L2 "
      "norm of that answer{}.",
      sampled_values.empty() ? ""
                             : fmt::format("; a large answer is sampled evenly at {} values",
                                           range_of(sampled_values))));
  if (std::ranges::any_of(described,
                          [](const auto* report) { return report->machine.gpu.has_value(); })) {
    method.emplace_back(
        "Bound: arithmetic or memory, with the share reached of the ceiling measured on that "
        "device. Otherwise what takes most time, with its share of it: transfers, launches, the "
        "host, or the latency of kernels that reach under a tenth of either ceiling.");
  }
  if (passes_ceiling) {
    method.emplace_back(
        "Arithmetic above 100%: the ceiling is good to about 1%, and the share is of the flops "
        "that a case declares, though its code may get by with fewer.");
  }
  method.insert(method.end(), setups.begin(), setups.end());
  return method;
}

}  // namespace kerf
