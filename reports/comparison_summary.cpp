#include "reports/comparison_summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <map>
#include <sstream>

#include "reports/format.hpp"

namespace kerf {
namespace {

std::string interval_text(double low, double high) {
  return fmt::format("{} to {}", format_change(low), format_change(high));
}

std::string interval_text(const ComparedCase& compared) {
  return compared.low && compared.high ? interval_text(*compared.low, *compared.high) : "-";
}

std::string time_text(const std::optional<SideTime>& time) {
  return time ? format_duration(time->median_ns) : "-";
}

template <class Cases>
std::string tally(const Cases& cases) {
  std::map<Verdict, int, std::greater<>> counts;
  for (const auto& item : cases) ++counts[item.verdict];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts)
    parts.push_back(fmt::format("{} {}", count, to_string(verdict)));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string side_text(const ComparedSide& side) {
  return side.commit ? fmt::format("{} ({})", side.name, shorten(*side.commit, 46)) : side.name;
}

std::string headline(const Comparison& comparison) {
  const Verdict verdict = comparison.verdict;
  const char* result = verdict > Verdict::inconclusive    ? "Failed"
                       : verdict == Verdict::inconclusive ? "Too noisy to judge"
                                                          : "Passed";
  const auto excused = std::ranges::count_if(comparison.cases, [](const ComparedCase& compared) {
    return compared.verdict >= Verdict::inconclusive && !compared.blocks;
  });
  return fmt::format("{}: {}{}", result, tally(comparison.cases),
                     excused > 0 ? fmt::format(" ({} let through by the policy)", excused) : "");
}

Account account_of(const CaseHistory& series, const HistoryChange& change,
                   const std::string& label) {
  Account account{
      fmt::format("{}, {} ({}) {}: {}", to_string(change.verdict), format_change(change.ratio),
                  interval_text(change.low, change.high),
                  change.to == change.from + 1
                      ? fmt::format("at {}, after {}", change.to_commit, change.from_commit)
                      : fmt::format("over {} commits, from {} to {}", change.to - change.from,
                                    change.from_commit, change.to_commit),
                  label)};
  account.lines.push_back(fmt::format("time: {} -> {}",
                                      format_duration(series.points.at(change.from).level_ns),
                                      format_duration(series.points.at(change.to).level_ns)));
  for (const Change& reason : change.reasons) account.lines.push_back(reason.text);
  return account;
}

}  // namespace

std::vector<std::string> explanation(const ComparedCase& compared) {
  std::vector<std::string> lines;
  std::istringstream reason(compared.reason.value_or(""));
  for (std::string line; std::getline(reason, line);) lines.push_back(line);
  for (const Change& change : compared.changes) lines.push_back(change.text);
  return lines;
}

std::string outcome(const ComparedCase& compared) {
  if (!compared.ratio) return to_string(compared.verdict);
  return fmt::format("{}, {} ({})", to_string(compared.verdict), format_change(*compared.ratio),
                     interval_text(compared));
}

GateSummary summarize(const Comparison& comparison) {
  GateSummary summary{.headline = headline(comparison),
                      .table = {{{"verdict"},
                                 {"case"},
                                 {"base", Align::right},
                                 {"new", Align::right},
                                 {"change", Align::right},
                                 {"interval", Align::right},
                                 {"processes", Align::right}}}};
  std::vector<std::reference_wrapper<const ComparedCase>> cases(comparison.cases.begin(),
                                                                comparison.cases.end());
  std::ranges::stable_sort(cases, std::greater{}, [](const ComparedCase& compared) {
    const bool quiet = compared.verdict == Verdict::same || compared.verdict == Verdict::skipped;
    return std::tuple(compared.blocks, !quiet, compared.verdict,
                      compared.verdict == Verdict::slower ? compared.ratio : std::nullopt);
  });
  const auto processes = [](const std::optional<SideTime>& time) {
    return time ? time->process_medians.size() : 0;
  };
  std::map<std::string, int> skips;
  for (const ComparedCase& compared : cases) {
    summary.table.rows.push_back(
        {to_string(compared.verdict), compared.id, time_text(compared.base_time),
         time_text(compared.new_time), compared.ratio ? format_change(*compared.ratio) : "-",
         interval_text(compared),
         fmt::format("{}+{}", processes(compared.base_time), processes(compared.new_time))});
    if (compared.verdict == Verdict::skipped) ++skips[compared.reason.value_or("")];
    if (compared.verdict == Verdict::same || compared.verdict == Verdict::skipped) continue;
    ++summary.notable_rows;
    if (auto lines = explanation(compared); !lines.empty()) {
      summary.accounts.push_back(
          {fmt::format("{}: {}", outcome(compared), compared.id), std::move(lines)});
    }
  }
  const auto& machine = comparison.new_side.machine;
  summary.notes.push_back(fmt::format(
      "Base: {}. New: {}.{}", side_text(comparison.base_side), side_text(comparison.new_side),
      machine && machine->gpu ? fmt::format(" GPU: {}.", machine->gpu->name) : ""));
  for (const Change& change : comparison.changes) summary.notes.push_back("Changed " + change.text);
  for (const auto& [reason, count] : skips)
    summary.notes.push_back(fmt::format("Skipped {}: {}", count, reason));
  std::ranges::copy(comparison.notes, std::back_inserter(summary.notes));
  return summary;
}

GateSummary summarize(const History& history) {
  GateSummary summary{
      .headline = fmt::format("Over {} commits: {}", history.commits.size(), tally(history.cases)),
      .table = {{{"verdict"},
                 {"case"},
                 {"GPU"},
                 {"first", Align::right},
                 {"last", Align::right},
                 {"change", Align::right},
                 {"commits", Align::right},
                 {"changes", Align::right}}},
      .notes = history.notes};
  std::vector<std::reference_wrapper<const CaseHistory>> cases(history.cases.begin(),
                                                               history.cases.end());
  std::ranges::stable_sort(cases, std::greater{}, [](const CaseHistory& series) {
    return std::pair(series.verdict != Verdict::same || !series.changes.empty(), series.verdict);
  });
  for (const CaseHistory& series : cases) {
    if (series.points.empty()) continue;
    summary.table.rows.push_back({to_string(series.verdict), series.id, series.gpu.value_or("-"),
                                  format_duration(series.points.front().level_ns),
                                  format_duration(series.points.back().level_ns),
                                  format_change(series.ratio), std::to_string(series.points.size()),
                                  std::to_string(series.changes.size())});
    if (series.verdict != Verdict::same || !series.changes.empty()) ++summary.notable_rows;
    const auto label = series.gpu ? fmt::format("{} on {}", series.id, *series.gpu) : series.id;
    if (series.reason) {
      summary.accounts.push_back(
          {fmt::format("{}: {}", to_string(series.verdict), label), {*series.reason}});
    }
    for (const HistoryChange& change : series.changes)
      summary.accounts.push_back(account_of(series, change, label));
  }
  return summary;
}

}  // namespace kerf
