#include "reports/page/run_charts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "reports/format.hpp"
#include "reports/tables/bound.hpp"
#include "reports/tables/precision_rows.hpp"
#include "reports/tensor_cores.hpp"

namespace kerf {
namespace {

using Cases = std::vector<const CaseResult*>;

/// Kernels with a smaller share of their case's kernel time would only crowd the roofline.
constexpr double kLeastKernelShare = 0.1;
/// A parameter that goes below this, such as a tolerance or a time step, is no size.
constexpr double kLeastSize = 1;

/// Numbers names in the order in which they are met.
class Numbering {
 public:
  int operator()(const std::string& name) {
    return numbers_.try_emplace(name, static_cast<int>(numbers_.size())).first->second;
  }

 private:
  std::map<std::string, int> numbers_;
};

/// The chart's series of this name, which starts as `fresh`.
Series& series_like(Chart& chart, Series fresh) {
  const auto found = std::ranges::find(chart.series, fresh.name, &Series::name);
  return found != chart.series.end() ? *found : chart.series.emplace_back(std::move(fresh));
}

std::optional<double> number_in(const CaseResult& result, const std::string& parameter) {
  const auto found = result.params.find(parameter);
  if (found == result.params.end()) return std::nullopt;
  if (const auto* whole = std::get_if<std::int64_t>(&found->second.value)) return *whole;
  if (const auto* real = std::get_if<double>(&found->second.value)) return *real;
  return std::nullopt;
}

/// The positive numeric parameters that differ between cases, the one with most values first.
std::vector<std::string> swept_parameters(const Cases& cases) {
  std::multimap<std::size_t, std::string, std::greater<>> by_count;
  for (const auto& [name, unused] : cases.front()->params) {
    std::set<double> values;
    for (const CaseResult* result : cases) values.insert(number_in(*result, name).value_or(0));
    if (values.size() > 1 && *values.begin() >= kLeastSize) by_count.emplace(values.size(), name);
  }
  std::vector<std::string> names;
  for (const auto& [count, name] : by_count) names.push_back(name);
  return names;
}

/// Whether `other` takes several values at one value of `size`, and so needs lines of its own.
bool varies_apart(const Cases& cases, const std::string& size, const std::string& other) {
  std::map<double, double> seen;
  return std::ranges::any_of(cases, [&](const CaseResult* result) {
    const double value = *number_in(*result, other);
    return seen.try_emplace(*number_in(*result, size), value).first->second != value;
  });
}

std::string variant_name(const CaseResult& result) {
  return fmt::format("{}{}", result.variant, processor_suffix(result.processor, result.variant));
}

Point timed_point(const CaseResult& result, double x, double y) {
  return {x, y, result.time_ns->low, result.time_ns->high,
          result.id + (result.status == Status::ok ? "" : " (failed)")};
}

Chart size_chart(const Cases& cases, const std::vector<std::string>& swept, Numbering& colours) {
  const std::string& size = swept.front();
  std::vector<std::string> apart, along;
  for (const auto& other : std::span(swept).subspan(1)) {
    (varies_apart(cases, size, other) ? apart : along).push_back(other);
  }
  Chart chart{.x = {.title = size, .is_logarithmic = true},
              .y = {.title = "time", .unit = "ns", .is_logarithmic = true}};
  if (!along.empty()) chart.x.title += fmt::format(" (with it: {})", fmt::join(along, ", "));
  for (const CaseResult* result : cases) {
    std::string settings;
    for (const auto& name : apart)
      settings += fmt::format(" {}={}", name, *number_in(*result, name));
    series_like(chart,
                {fmt::format("{} {}{}", variant_name(*result), result->precision, settings), "line",
                 colours(result->variant + settings), precision_rank(result->precision)})
        .points.push_back(timed_point(*result, *number_in(*result, size), result->time_ns->median));
  }
  for (auto& series : chart.series) std::ranges::stable_sort(series.points, {}, &Point::x);
  return chart;
}

Chart variant_chart(const Cases& cases) {
  Chart chart{.x = {.title = "time", .unit = "ns", .is_logarithmic = true}};
  Numbering rows;
  for (const CaseResult* result : cases) {
    const int row = rows(variant_name(*result));
    if (row == std::ssize(chart.y.categories)) chart.y.categories.push_back(variant_name(*result));
    const int dash = precision_rank(result->precision);
    series_like(chart, {result->precision, "points", dash, dash})
        .points.push_back(timed_point(*result, result->time_ns->median, row));
  }
  return chart;
}

void add_roofline_points(Chart& chart, const CaseResult& result, Numbering& colours) {
  const auto add = [&](double flops_per_byte, double flops_per_s, const std::string& label) {
    series_like(chart, {fmt::format("{} {}", result.workload, result.precision), "points",
                        colours(result.workload), precision_rank(result.precision)})
        .points.push_back({.x = flops_per_byte, .y = flops_per_s, .label = label});
  };
  bool is_counted = false;
  for (const KernelSummary& kernel : result.kernels.value_or(std::vector<KernelSummary>())) {
    const auto work = counted_work(kernel);
    if (!work || work->kernel_ns <= 0 || work->dram_bytes <= 0) continue;
    const double flops = work->fp32_flops + work->fp64_flops;
    const bool is_minor =
        result.timeline && kernel.time_ns < kLeastKernelShare * result.timeline->kernel_sum_ns;
    if (flops <= 0 || is_minor || uses_tensor_cores(kernel)) continue;
    is_counted = true;
    add(flops / work->dram_bytes, flops / work->kernel_ns * 1e9,
        fmt::format("{}: {}, counted", result.id, kernel.name));
  }
  const Throughput declared = result.throughput.value_or(Throughput{});
  if (!is_counted && declared.flops_per_s > 0 && declared.bytes_per_s > 0) {
    add(*declared.flops_per_s / *declared.bytes_per_s, *declared.flops_per_s,
        result.id + ", from its declared work");
  }
}

/// ", name=value" for each parameter in the case's id that `is_wanted` picks.
std::string settings_of(const CaseResult& result, const auto& is_wanted) {
  std::string text;
  for (const auto& [name, value] : result.params) {
    const auto setting = fmt::format("{}={}", name, to_string(value));
    if (result.id.find(setting) != std::string::npos && is_wanted(name)) text += ", " + setting;
  }
  return text;
}

/// The cases of each chart, by its title. What cannot lie on an axis of sizes parts the charts, or
/// one line would join unlike cases.
std::map<std::string, Cases> problems_of(const RunReport& report) {
  std::map<std::string, Cases> by_text, problems;
  for (const CaseResult& result : report.cases) {
    if (!has_time(&result)) continue;
    const auto is_text = [&](const std::string& name) { return !number_in(result, name); };
    by_text[result.workload + settings_of(result, is_text)].push_back(&result);
  }
  for (const auto& [title, cases] : by_text) {
    std::set<std::string> too_small;
    for (const CaseResult* result : cases) {
      for (const auto& [name, value] : result->params) {
        if (number_in(*result, name).value_or(kLeastSize) < kLeastSize) too_small.insert(name);
      }
    }
    const auto is_no_size = [&](const std::string& name) { return too_small.contains(name); };
    for (const CaseResult* result : cases) {
      problems[title + settings_of(*result, is_no_size)].push_back(result);
    }
  }
  return problems;
}

}  // namespace

std::vector<Chart> time_charts(const RunReport& report) {
  std::vector<Chart> charts;
  Numbering colours;
  for (const auto& [title, cases] : problems_of(report)) {
    const auto swept = swept_parameters(cases);
    const auto is_first_variant = [&first = cases.front()->variant](const CaseResult* result) {
      return result->variant == first;
    };
    if (swept.empty() && std::ranges::all_of(cases, is_first_variant)) continue;
    charts.push_back(swept.empty() ? variant_chart(cases) : size_chart(cases, swept, colours));
    charts.back().title = title;
  }
  return charts;
}

std::optional<Chart> roofline(const RunReport& report) {
  const auto& ceilings = report.ceilings;
  if (!ceilings || std::min({ceilings->memory_bytes_per_s, ceilings->fp64_flops_per_s,
                             ceilings->fp32_flops_per_s}) <= 0) {
    return std::nullopt;
  }
  Chart chart{.title = "Roofline, against the measured ceilings",
              .x = {.title = "flops per byte of device memory", .is_logarithmic = true},
              .y = {.unit = "FLOP/s", .is_logarithmic = true}};
  Numbering colours;
  for (const CaseResult& result : report.cases) {
    if (result.processor == Processor::gpu) add_roofline_points(chart, result, colours);
  }
  if (chart.series.empty()) return std::nullopt;

  const double bandwidth = ceilings->memory_bytes_per_s;
  double left = std::min(ceilings->fp64_flops_per_s, ceilings->fp32_flops_per_s) / bandwidth / 4;
  double right = std::max(ceilings->fp64_flops_per_s, ceilings->fp32_flops_per_s) / bandwidth * 4;
  for (const auto& series : chart.series) {
    for (const Point& point : series.points) {
      left = std::min(left, point.x);
      right = std::max(right, point.x);
    }
  }
  if (const double l2 = ceilings->l2_bytes_per_s; l2 > bandwidth) {
    const double peak = std::max(ceilings->fp64_flops_per_s, ceilings->fp32_flops_per_s);
    left = std::min(left, peak / l2);
    chart.series.push_back({.name = "L2, " + format_si(l2, "B/s"),
                            .style = "guide",
                            .dash = 2,
                            .points = {{left, left * l2}, {peak / l2, peak}}});
  }
  for (const auto& [precision, peak] : {std::pair("fp64", ceilings->fp64_flops_per_s),
                                        std::pair("fp32", ceilings->fp32_flops_per_s)}) {
    chart.series.push_back(
        {.name = fmt::format("{} ceiling, {}", precision, format_si(peak, "FLOP/s")),
         .style = "guide",
         .dash = precision_rank(precision),
         .points = {{left, left * bandwidth}, {peak / bandwidth, peak}, {right, peak}}});
  }
  return chart;
}

}  // namespace kerf
