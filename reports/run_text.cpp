#include "reports/run_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "reports/format.hpp"
#include "reports/table.hpp"

namespace kerf {
namespace {

std::string machine_line(const RunReport& report) {
  const auto& machine = report.machine;
  if (!machine.cpu_threads) return "";
  const auto cpu = fmt::format("{}, {} threads", machine.cpu.value_or("CPU"), *machine.cpu_threads);
  if (!machine.gpu) return wrap(cpu + "; kerf used no GPU", 0);
  return wrap(
      fmt::format("{}, driver {}, CUDA {}; {}", machine.gpu->name,
                  machine.driver.value_or("unknown"), machine.cuda.value_or("unknown"), cpu),
      0);
}

std::string heading_of(const CaseResult& result) {
  if (result.variant.empty()) return "";
  auto params = named_params(result);
  std::ranges::replace(params, '/', ' ');
  return params.empty() ? result.workload : result.workload + ": " + params;
}

std::string check_cell(const CaseResult& result) {
  if (result.check && !result.check->passed) return "WRONG";
  if (result.status != Status::ok) return result.status == Status::failed ? "FAILED" : "skipped";
  return result.check ? fmt::format("{:.0e}", result.check->error.value_or(0)) : "";
}

std::string rate_cell(const CaseResult& result) {
  const auto rates = result.throughput.value_or(Throughput{});
  const bool by_bytes = rates.memory_share.value_or(0) > rates.flops_share.value_or(0);
  if (rates.bytes_per_s && (by_bytes || !rates.flops_per_s))
    return format_si(*rates.bytes_per_s, "B/s");
  if (rates.flops_per_s) return format_si(*rates.flops_per_s, "flop/s");
  return rates.units_per_s ? format_si(*rates.units_per_s, "/s") : "";
}

std::string share_cell(const CaseResult& result) {
  const auto rates = result.throughput.value_or(Throughput{});
  const auto share = std::max(rates.flops_share, rates.memory_share);
  if (!share) return "";
  const bool of_l2 = share == rates.memory_share && rates.fits_in_l2 == true;
  return (of_l2 ? "L2 " : "") + format_percent(*share);
}

/// A finding with no saving is a lead, and not worth the one place here.
std::string finding_cell(const CaseResult& result) {
  const bool any = result.findings && !result.findings->empty();
  return any && result.findings->front().saving_ns ? result.findings->front().id : "";
}

std::vector<std::string> row_of(const CaseResult& result) {
  const auto& time = result.time_ns;
  const auto& timeline = result.timeline;
  const bool traced = timeline && timeline->span_ns > 0;
  const auto label =
      result.variant.empty() ? result.id : "  " + result.variant + ' ' + result.precision;
  return {label,
          time ? format_duration(time->median) : "",
          time ? format_percent((time->high - time->low) / 2 / time->median) : "",
          rate_cell(result),
          share_cell(result),
          check_cell(result),
          traced ? std::to_string(timeline->kernel_count) : "",
          traced ? format_percent(static_cast<double>(timeline->idle_ns) /
                                  static_cast<double>(timeline->span_ns))
                 : "",
          finding_cell(result)};
}

void drop_empty_columns(Table& table) {
  for (auto c = std::ssize(table.columns) - 1; c > 0; --c) {
    if (std::ranges::any_of(table.rows, [&](const auto& row) { return !row[c].empty(); })) continue;
    table.columns.erase(table.columns.begin() + c);
    for (auto& row : table.rows) row.erase(row.begin() + c);
  }
}

std::string case_table(const std::vector<CaseResult>& cases) {
  Table table{.columns = {{"case"},
                          {"time", Align::right},
                          {"+-", Align::right},
                          {"rate", Align::right},
                          {"of peak", Align::right},
                          {"error", Align::right},
                          {"kernels", Align::right},
                          {"idle", Align::right},
                          {"top finding"}}};
  std::vector<std::string> headings;
  for (const auto& result : cases) {
    if (result.skip_cause == SkipCause::no_gpu) continue;
    table.rows.push_back(row_of(result));
    headings.push_back(heading_of(result));
  }
  if (table.rows.empty()) return "";
  drop_empty_columns(table);
  std::istringstream lines(to_text(table));
  std::string line;
  std::getline(lines, line);
  std::string text = '\n' + line + '\n';
  for (std::size_t i = 0; std::getline(lines, line); ++i) {
    if (!headings[i].empty() && (i == 0 || headings[i] != headings[i - 1]))
      text += wrap(headings[i], 0);
    text += line + '\n';
  }
  return text;
}

/// The first line at the margin, and the rest, such as a program's last output, indented.
std::string remark(const std::string& text) {
  std::istringstream lines(text);
  std::string wrapped;
  for (std::string line; std::getline(lines, line);) wrapped += wrap(line, wrapped.empty() ? 0 : 4);
  return wrapped;
}

std::string remarks(const RunReport& report) {
  std::string text;
  std::map<std::string, int> alike;
  for (const auto& result : report.cases) {
    if (result.skip_cause == SkipCause::no_gpu) {
      ++alike["skipped (" + result.reason.value_or("no GPU") + ')'];
    } else if (result.reason) {
      text += remark(result.id + ": " + *result.reason);
    }
    if (result.accuracy && (result.accuracy->values == 0 || result.accuracy->not_finite > 0)) {
      text += remark(result.id + ": " +
                     (result.accuracy->not_finite > 0
                          ? fmt::format("{} values are NaN or infinite, here or in fp64",
                                        result.accuracy->not_finite)
                          : result.accuracy->note.value_or("its answer is empty")));
    }
    const auto conditions = result.conditions.value_or(Conditions{});
    for (const auto& reason : conditions.throttling)
      ++alike["timed while the GPU was throttled (" + reason + ')'];
    if (conditions.unjoined_stream)
      ++alike["timed with a wait for the device, for work on a stream that the body did not join"];
    if (conditions.shared == true) ++alike["timed while another process used the GPU"];
    if (result.throughput && result.throughput->flops_share > 1.0)
      ++alike["above the arithmetic peak, which is good to 1%: code may do less than it declares"];
    if (result.health && result.health->dropped > 0) ++alike["traced with lost records"];
  }
  for (const auto& [what, count] : alike) {
    text += remark(fmt::format("{} {} {}.", count, count == 1 ? "case was" : "cases were", what));
  }
  for (const auto& note : report.notes) text += remark(note);
  return text.empty() ? text : '\n' + text;
}

}  // namespace

std::string to_text(const RunReport& report) {
  return machine_line(report) + case_table(report.cases) + remarks(report);
}

}  // namespace kerf
