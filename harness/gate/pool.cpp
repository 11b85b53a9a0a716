#include "harness/gate/pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/monitor/gpu_monitor.hpp"
#include "reports/error.hpp"
#include "reports/format.hpp"
#include "reports/statistics.hpp"

namespace kerf {
namespace {

/// Why a case that ran has no time worth comparing.
std::optional<std::string> fault(const CaseResult& result) {
  if (result.check && !result.check->passed) return "its answer is wrong";
  if (!result.time_ns) return "it has no time";
  const auto& times = result.time_ns->process_medians;
  if (std::ranges::min(times) <= 0) return "it took no time, so it cannot have done its work";
  if (!std::isfinite(std::ranges::max(times))) return "its time is not a number";
  return std::nullopt;
}

CaseResult vetted(CaseResult result, const Results& file, const std::set<std::string>& by_mean) {
  if (auto& time = result.time_ns) {
    if (time->process_medians.empty() || time->median <= 0) time->process_medians = {time->median};
    if (by_mean.contains(result.id) && file.means.contains(result.id)) {
      time->process_medians = {file.means.at(result.id).ns};
    }
  }
  if (const auto why = fault(result); why && result.status == Status::ok) {
    result.status = Status::failed;
    result.reason = why;
  }
  if (result.status != Status::ok) result.time_ns.reset();
  return result;
}

RunReport without_cases(const RunReport& report) {
  return {.commit = report.commit, .machine = report.machine, .build = report.build};
}

int severity(const CaseResult& result) {
  if (result.status != Status::skipped) return result.status == Status::ok ? 0 : 3;
  return result.skip_cause == SkipCause::no_gpu ? 2 : 1;
}

void join(Timing& into, const Timing& more) {
  auto& times = into.process_medians;
  const auto& others = more.process_medians;
  // A merged report and its shards, or a cut report and its resumed copy, hold the same processes.
  // One equal median can be a tick of the timer, but not with the same scatter too.
  const bool same_scatter = more.noise > 0 && more.noise == into.noise;
  if ((others.size() > 1 || same_scatter) && std::ranges::search(times, others)) return;
  if (times.size() > 1 && std::ranges::search(others, times)) {
    into = more;
    return;
  }
  times.insert(times.end(), more.process_medians.begin(), more.process_medians.end());
  into.samples += more.samples;
}

void join(CaseResult& into, CaseResult more) {
  if (severity(more) > severity(into)) {
    into.status = more.status;
    into.reason = more.reason;
    into.skip_cause = more.skip_cause;
  }
  if (!more.time_ns) return;
  if (into.time_ns) {
    join(*into.time_ns, *more.time_ns);
  } else {
    into.time_ns = std::move(more.time_ns);
  }
  if (more.conditions && into.conditions) merge(*into.conditions, *more.conditions);
  if (!into.conditions) into.conditions = std::move(more.conditions);
  into.outputs.merge(more.outputs);
  if (!into.kernels) {
    into.kernels = std::move(more.kernels);
    into.timeline = std::move(more.timeline);
    into.findings = std::move(more.findings);
  }
}

}  // namespace

std::string gpu_model(const RunReport& report) {
  return report.machine.gpu ? report.machine.gpu->name : "";
}

void add_mean_only(const std::vector<Results>& files, std::set<std::string>& ids) {
  for (const Results& file : files) {
    for (const auto& [id, mean] : file.means) {
      if (mean.alone) ids.insert(id);
    }
  }
}

std::map<std::string, RunReport> pool(const std::vector<Results>& files,
                                      const std::set<std::string>& by_mean) {
  std::map<std::string, RunReport> reports;
  std::map<std::string, std::map<std::string, std::size_t>> places;
  for (const Results& file : files) {
    const RunReport& from = file.report;
    if (from.machine.gpu) reports.try_emplace(gpu_model(from), without_cases(from));
  }
  const std::string only_model = reports.size() == 1 ? reports.begin()->first : "";
  for (const Results& file : files) {
    const RunReport& from = file.report;
    const std::string model = from.machine.gpu ? gpu_model(from) : only_model;
    auto& cases = reports.try_emplace(model, without_cases(from)).first->second.cases;
    for (const CaseResult& result : from.cases) {
      const auto [place, added] = places[model].try_emplace(result.id, cases.size());
      if (added) {
        cases.push_back(vetted(result, file, by_mean));
      } else if (const auto difference = conflict(cases[place->second], result)) {
        throw InputError(fmt::format("{}: {} cannot be pooled with an earlier file's: {}",
                                     file.name, printable(result.id), *difference));
      } else {
        join(cases[place->second], vetted(result, file, by_mean));
      }
    }
  }
  for (auto& [model, report] : reports) {
    for (CaseResult& result : report.cases) {
      if (result.time_ns) result.time_ns->median = median(result.time_ns->process_medians);
    }
  }
  return reports;
}

std::optional<std::string> conflict(const CaseResult& a, const CaseResult& b) {
  for (const auto& [name, value] : a.params) {
    const auto other = b.params.find(name);
    if (other != b.params.end() && to_string(other->second) != to_string(value)) {
      return printable(fmt::format("{} is {} in one and {} in the other", name, to_string(value),
                                   to_string(other->second)));
    }
  }
  // Other tools give a case no variant, and do not say where it ran.
  const std::set processors{a.processor, b.processor};
  if (processors.contains(Processor::cpu) && processors.contains(Processor::gpu) &&
      !a.variant.empty() && !b.variant.empty()) {
    return "one ran on the CPU and the other on the GPU";
  }
  return std::nullopt;
}

bool was_shared(const CaseResult& result) {
  return result.conditions && result.conditions->shared.value_or(false);
}

}  // namespace kerf
