#include "reports/tables/precision_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace kerf {
namespace {

std::string device_of(const RunReport& report, Processor processor) {
  if (processor == Processor::cpu) return "CPU " + report.machine.cpu.value_or("of unknown model");
  if (!report.machine.gpu) return "no GPU";
  return report.machine.gpu->name + (processor == Processor::gpu ? "" : " or its host's CPU");
}

/// A row takes a case from another report, as from a second shard, only if both were made alike.
bool can_join(const PrecisionRow& row, const RunReport& report, const CaseResult& result) {
  const bool may_be_one_device = row.report == &report && (row.processor == Processor::unknown ||
                                                           result.processor == Processor::unknown);
  return (may_be_one_device || row.device == device_of(report, result.processor)) &&
         !row.cases.contains(result.precision) && row.report->commit == report.commit &&
         row.report->machine.driver == report.machine.driver &&
         row.report->machine.cuda == report.machine.cuda &&
         row.report->build.compiler == report.build.compiler &&
         row.report->build.fast_math == report.build.fast_math;
}

/// Rows of one case on one model of device are told apart by their files.
void name_files(std::vector<PrecisionRow>& rows, std::span<const NamedReport> reports) {
  std::map<std::string, int> uses;
  for (const auto& row : rows) ++uses[row.device];
  for (auto& row : rows) {
    if (uses[row.device] == 1) continue;
    const auto address = [](const NamedReport& named) { return &named.report; };
    row.device += fmt::format(" ({})", std::ranges::find(reports, row.report, address)->name);
  }
}

}  // namespace

const CaseResult* PrecisionRow::find(const std::string& precision) const {
  const auto found = cases.find(precision);
  return found == cases.end() ? nullptr : found->second;
}

std::string name_without_precision(const CaseResult& result) {
  std::string name = result.id;
  const std::string start = fmt::format("{}/{}", result.workload, result.variant);
  const std::string part = '/' + result.precision;
  const auto at = (name + '/').find(part + '/', name.starts_with(start) ? start.size() : 0);
  return at == name.npos ? name : name.erase(at, part.size());
}

std::string_view processor_suffix(Processor processor, std::string_view variant) {
  if (processor == Processor::gpu || variant == "cpu") return "";
  return processor == Processor::cpu ? " (CPU)" : " (CPU or GPU)";
}

std::optional<double> scalar_output(const CaseResult& result, const std::string& name) {
  const auto found = result.outputs.find(name);
  if (found == result.outputs.end() || found->second.values.size() != 1) return std::nullopt;
  return found->second.values.front();
}

bool has_time(const CaseResult* result) {
  const auto is_positive = [](double ns) { return ns > 0; };
  return result != nullptr && result->time_ns && result->time_ns->median > 0 &&
         std::ranges::all_of(result->time_ns->process_medians, is_positive);
}

PrecisionRows precision_rows(std::span<const NamedReport> reports) {
  std::map<std::string, std::size_t> group_of_name;
  std::vector<std::vector<PrecisionRow>> groups;
  std::set<std::pair<int, std::string>> precisions;
  std::set<std::string> gpus;
  for (const auto& named : reports) {
    const RunReport& report = named.report;
    if (report.machine.gpu) gpus.insert(report.machine.gpu->name);
    for (const CaseResult& result : report.cases) {
      const std::string name = name_without_precision(result);
      const auto [entry, is_new] = group_of_name.try_emplace(name, groups.size());
      auto& group = is_new ? groups.emplace_back() : groups[entry->second];
      auto row = std::ranges::find_if(
          group, [&](const auto& candidate) { return can_join(candidate, report, result); });
      if (row == group.end()) {
        row = group.insert(row,
                           {name, device_of(report, result.processor), &report, result.processor});
      } else if (row->processor != result.processor) {
        row->processor = Processor::unknown;
        row->device = device_of(report, row->processor);
      }
      row->cases[result.precision] = &result;
      precisions.emplace(precision_rank(result.precision), result.precision);
    }
  }

  PrecisionRows table{.compares_devices = gpus.size() > 1};
  for (const auto& [order, label] : precisions) table.precisions.push_back(label);
  for (auto& group : groups) {
    name_files(group, reports);
    table.compares_devices |= group.size() > 1;
    for (std::size_t i = 1; i < group.size(); ++i) group[i].first_device_row = table.rows.size();
    std::ranges::move(group, std::back_inserter(table.rows));
  }
  return table;
}

}  // namespace kerf
