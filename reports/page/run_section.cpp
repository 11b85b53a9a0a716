#include <fmt/format.h>

#include "reports/diagnosis_tables.hpp"
#include "reports/format.hpp"
#include "reports/page/run_charts.hpp"
#include "reports/page/sections.hpp"
#include "reports/tables/method.hpp"
#include "reports/tables/precision_table.hpp"

namespace kerf {
namespace {

constexpr std::size_t kMostKernels = 30;

Table ceiling_table(const Ceilings& ceilings) {
  Table table{.rows = {{}}};
  const auto add = [&](const char* title, double value, std::string_view unit) {
    table.columns.push_back({title, Align::right});
    table.rows.front().push_back(unit == "ns" ? format_duration(value) : format_si(value, unit));
  };
  add("fp64", ceilings.fp64_flops_per_s, "FLOP/s");
  add("fp32", ceilings.fp32_flops_per_s, "FLOP/s");
  add("memory", ceilings.memory_bytes_per_s, "B/s");
  add("L2", ceilings.l2_bytes_per_s, "B/s");
  add("pinned in", ceilings.pinned_h2d_bytes_per_s, "B/s");
  add("pinned out", ceilings.pinned_d2h_bytes_per_s, "B/s");
  add("pageable in", ceilings.pageable_h2d_bytes_per_s, "B/s");
  add("pageable out", ceilings.pageable_d2h_bytes_per_s, "B/s");
  add("launch", ceilings.launch_ns, "ns");
  return table;
}

/// "1.20 ms, 3.50 Gcell/s, 2.10 TB/s (69% of the memory ceiling)".
std::string describe_speed(const CaseResult& result) {
  if (!result.time_ns) return "no time";
  std::string text = format_duration(result.time_ns->median);
  const Throughput rates = result.throughput.value_or(Throughput{});
  const auto add = [&](const std::optional<double>& rate, const std::string& unit,
                       const std::optional<double>& share, std::string_view ceiling) {
    if (rate) text += ", " + format_si(*rate, unit);
    if (rate && share) text += fmt::format(" ({} of {})", format_percent(*share), ceiling);
  };
  add(rates.units_per_s, fmt::format(" {}/s", rates.unit.value_or("item")), std::nullopt, "");
  add(rates.flops_per_s, "FLOP/s", rates.flops_share, "the ceiling");
  add(rates.bytes_per_s, "B/s", rates.memory_share,
      rates.fits_in_l2.value_or(false) ? "L2's ceiling" : "the ceiling");
  return text;
}

void add_case(Page& page, const CaseResult& result) {
  std::string summary =
      fmt::format("{}{}: {}", result.id, processor_suffix(result.processor, result.variant),
                  describe_speed(result));
  if (result.status != Status::ok) {
    summary += result.status == Status::failed ? "; failed" : "; skipped";
  }
  if (result.findings && !result.findings->empty()) summary += "; " + result.findings->front().id;
  page.begin_details(summary);
  page.paragraph(result.reason.value_or(""));
  if (const auto& check = result.check) {
    page.paragraph(fmt::format("The check {}: {} where {:.1e} is allowed ({}).",
                               check->passed ? "passed" : "failed",
                               check->error ? fmt::format("{:.1e}", *check->error) : "not finite",
                               check->tolerance, check->method));
  }
  if (result.findings) page.findings(*result.findings);
  if (result.kernels) page.table(kernel_table(*result.kernels, kMostKernels));
  if (result.timeline) page.table(transfer_table({&*result.timeline, 1}));
  page.end_details();
}

void add_report(Page& page, const NamedReport& named) {
  const RunReport& report = named.report;
  page.heading(1, "Run " + named.name);
  page.paragraph(fmt::format("{} {}", describe_setup(report), report.created));
  page.notes(report.notes);
  auto charts = time_charts(report);
  if (auto chart = roofline(report)) charts.insert(charts.begin(), std::move(*chart));
  page.charts(charts);
  if (report.ceilings) {
    page.heading(2, "Ceilings measured on this device");
    page.table(ceiling_table(*report.ceilings));
  }
  page.heading(2, "Cases, with their kernels and transfers");
  for (const CaseResult& result : report.cases) add_case(page, result);
}

}  // namespace

void add_section(Page& page, std::span<const NamedReport> runs) {
  const PrecisionTable table = precision_table(runs);
  page.heading(1, table.key_columns > 1 ? "Precisions and devices" : "Precisions");
  page.table(table.table);
  page.notes(table.footnotes);
  page.notes(table.method);
  for (const NamedReport& run : runs) add_report(page, run);
}

}  // namespace kerf
