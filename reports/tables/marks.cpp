#include "reports/tables/marks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "reports/format.hpp"

namespace kerf {
namespace {

constexpr double kNearlyFull = 0.9;
/// A busy GPU touches its power cap and drops one step of its clock, which no figure shows.
constexpr double kFullClock = 0.99;
/// Amounts of work this close are the same, as are counts of iterations between precisions.
constexpr double kLikeWork = 0.1;

using Marks = std::vector<Mark>;

void mark_accuracy(Marks& marks, const CaseResult& result, double most_error) {
  const Accuracy& accuracy = *result.accuracy;
  const std::string& precision = result.precision;
  if (accuracy.not_finite > 0) {
    marks.push_back(
        {precision + " not finite",
         fmt::format("{} of {} values are NaN or infinite, and the error leaves them out",
                     accuracy.not_finite, accuracy.values),
         true});
  }
  if (accuracy.note && !accuracy.relative_l2) {
    marks.push_back({precision + " not compared", *accuracy.note});
  } else if (accuracy.note && accuracy.relative_l2 > most_error) {
    marks.push_back({precision + " diverges", *accuracy.note});
    if (accuracy.median_abs && accuracy.max_abs) {
      marks.push_back({precision + " diverges",
                       fmt::format("the median absolute error is {:.1e}, and the largest {:.1e}",
                                   *accuracy.median_abs, *accuracy.max_abs),
                       true});
    }
  } else if (accuracy.relative_l2 > most_error) {
    marks.push_back({precision + " inaccurate", fmt::format("its error is above {}", most_error)});
  }
}

bool was_slowed(const Conditions& conditions, const std::optional<Gpu>& gpu) {
  const bool kept_its_clock = gpu && gpu->max_sm_clock_mhz &&
                              conditions.min_sm_clock_mhz >= kFullClock * *gpu->max_sm_clock_mhz;
  return std::ranges::any_of(conditions.throttling, [&](const std::string& reason) {
    return reason != "power_cap" || !kept_its_clock;
  });
}

void mark_case(Marks& marks, const PrecisionRow& row, const CaseResult& result, double most_error) {
  const std::string& precision = result.precision;
  if (result.check && !result.check->passed) {
    const auto& error = result.check->error;
    marks.push_back(
        {precision + " inaccurate",
         fmt::format("it failed its check: {}, where {:.1e} is allowed",
                     error ? fmt::format("{:.1e}", *error) : "not finite", result.check->tolerance),
         true});
  } else if (result.status != Status::ok) {
    const bool failed = result.status == Status::failed;
    marks.push_back({precision + (failed ? " failed" : " skipped"),
                     shorten(result.reason.value_or("no reason is recorded"), 200), failed});
  }
  if (scalar_output(result, "converged") == 0.0) {
    marks.push_back({precision + " not converged",
                     "the solver stopped short of its tolerance, so this is no time to solution"});
  }
  if (result.accuracy) mark_accuracy(marks, result, most_error);
  const auto& gpu = row.report->machine.gpu;
  if (gpu && gpu->memory_bytes && result.peak_device_bytes >= kNearlyFull * *gpu->memory_bytes) {
    marks.push_back(
        {precision + " memory nearly full",
         fmt::format("it took {} of the device's memory or more", format_percent(kNearlyFull))});
  }
  if (result.conditions && was_slowed(*result.conditions, gpu)) {
    marks.push_back(
        {precision + " throttled", fmt::format("the GPU lowered its clocks: {}",
                                               fmt::join(result.conditions->throttling, ", "))});
  }
  if (result.conditions && result.conditions->shared.value_or(false)) {
    marks.push_back({precision + " shared GPU", "another process used the GPU meanwhile"});
  }
}

/// The units of work that one invocation declares, or else its flops, times a constant.
std::optional<double> declared_work(const CaseResult& result) {
  if (!has_time(&result) || !result.throughput) return std::nullopt;
  const Throughput& rates = *result.throughput;
  const auto& rate = rates.units_per_s ? rates.units_per_s : rates.flops_per_s;
  return rate > 0 ? std::optional(*rate * result.time_ns->median) : std::nullopt;
}

/// Marks a pair that did not do the same work. Iterations may differ by the fraction `slack`.
void mark_unlike_work(Marks& marks, const CaseResult& base, const CaseResult& result,
                      std::string_view base_name, double slack) {
  for (const auto& [name, value] : result.params) {
    const auto other = base.params.find(name);
    if (other == base.params.end() || other->second == value) continue;
    marks.push_back({result.precision + " parameters differ",
                     fmt::format("{} is {}, against {} {}", name, to_string(value),
                                 to_string(other->second), base_name),
                     true});
  }
  const auto before = scalar_output(base, "iterations");
  const auto after = scalar_output(result, "iterations");
  if (before && after && std::abs(*after - *before) > slack * *before) {
    marks.push_back(
        {result.precision + " iterations differ",
         fmt::format("it did other work than {}, so compare the times per iteration", base_name)});
    return;
  }
  const auto base_work = declared_work(base);
  const auto work = declared_work(result);
  if (base_work && work && std::abs(*work / *base_work - 1) > kLikeWork) {
    marks.push_back(
        {result.precision + " work differs",
         fmt::format("it does {:.3g} times the work done {}", *work / *base_work, base_name),
         true});
  }
}

void mark_answers(Marks& marks, const CaseResult& base, const CaseResult& result) {
  const double rounding = result.precision == kReferencePrecision ? 1e-8 : 1e-4;
  const double tolerance = std::max(rounding, result.check ? result.check->tolerance : 0);
  for (const auto& [name, output] : result.outputs) {
    const auto other = base.outputs.find(name);
    // A residual or an error is mostly rounding, and is expected to differ.
    if (other == base.outputs.end() || name == "iterations" || name.ends_with("residual") ||
        name.ends_with("error")) {
      continue;
    }
    const auto agree = [&](double a, double b) {
      return std::abs(a - b) <= tolerance * std::max(std::abs(a), std::abs(b));
    };
    if (std::ranges::equal(output.values, other->second.values, agree)) continue;
    marks.push_back(
        {result.precision + " answers differ",
         fmt::format("{} is {:.9g}, against {:.9g} on the first device", name,
                     fmt::join(output.values, " "), fmt::join(other->second.values, " ")),
         true});
  }
}

void mark_versions(Marks& marks, const RunReport& base, const RunReport& report) {
  const auto compare = [&](std::string_view what, const auto& before, const auto& after) {
    if (!before || !after || before == after) return;
    marks.push_back({"versions differ",
                     fmt::format("{} {}, against {} on the first device", what, *after, *before)});
  };
  compare("commit", base.commit, report.commit);
  compare("CUDA", base.machine.cuda, report.machine.cuda);
  compare("driver", base.machine.driver, report.machine.driver);
  compare("compiler", base.build.compiler, report.build.compiler);
  compare("fast math", base.build.fast_math, report.build.fast_math);
}

}  // namespace

std::vector<Mark> marks_of(const PrecisionRows& table, const PrecisionRow& row, double most_error) {
  Marks marks;
  const CaseResult* reference = row.find(kReferencePrecision);
  const PrecisionRow* first = row.first_device_row ? &table.rows[*row.first_device_row] : nullptr;
  if (first != nullptr) mark_versions(marks, *first->report, *row.report);
  for (const auto& precision : table.precisions) {
    const CaseResult* result = row.find(precision);
    if (result == nullptr) continue;
    mark_case(marks, row, *result, most_error);
    if (reference != nullptr) mark_unlike_work(marks, *reference, *result, "in fp64", kLikeWork);
    if (const CaseResult* base = first != nullptr ? first->find(precision) : nullptr) {
      mark_unlike_work(marks, *base, *result, "on the first device", 0);
      mark_answers(marks, *base, *result);
    }
  }
  return marks;
}

}  // namespace kerf
