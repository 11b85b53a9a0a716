#include <fmt/format.h>

#include <filesystem>

#include "reports/diagnosis_tables.hpp"
#include "reports/diagnosis_text.hpp"
#include "reports/format.hpp"
#include "reports/page/sections.hpp"

namespace kerf {
namespace {

constexpr std::size_t kMostRows = 100;
constexpr std::size_t kMostRowsInSight = 15;

Table range_table(const std::vector<RangeSummary>& ranges) {
  Table table{{{"range"},
               {"count", Align::right},
               {"host time", Align::right},
               {"GPU time launched", Align::right}}};
  for (const auto& range : std::span(ranges).first(std::min(ranges.size(), kMostRows))) {
    table.rows.push_back({range.path, std::to_string(range.count), format_duration(range.host_ns),
                          format_duration(range.gpu_ns)});
  }
  return table;
}

Table full_name_table(const std::vector<KernelSummary>& kernels) {
  Table table{{{"kernel"}, {"full name"}}};
  for (const auto& kernel : std::span(kernels).first(std::min(kernels.size(), kMostRows))) {
    table.rows.push_back({kernel.name, kernel.full_name});
  }
  return table;
}

/// Among several timelines, each finding's place names its own.
std::vector<Finding> placed_findings(const Diagnosis& diagnosis) {
  auto findings = diagnosis.findings;
  for (Finding& finding : findings) {
    if (diagnosis.timelines.size() < 2 || !finding.timeline) continue;
    const Timeline& timeline = diagnosis.timelines.at(*finding.timeline);
    const std::string name = timeline_name(diagnosis, timeline);
    if (finding.where != name) finding.where += fmt::format(" ({})", name);
  }
  return findings;
}

void add_folded(Page& page, std::string_view what, std::size_t all, const Table& table) {
  if (table.rows.empty()) return;
  page.begin_details(table.rows.size() < all
                         ? fmt::format("{} (the first {} of {})", what, table.rows.size(), all)
                         : std::string(what));
  page.table(table);
  page.end_details();
}

}  // namespace

void add_section(Page& page, const Diagnosis& diagnosis, const TimelineView* view) {
  const auto& traces = diagnosis.traces;
  page.heading(1, traces.size() == 1
                      ? "Diagnosis of " + std::filesystem::path(traces.front()).filename().string()
                      : fmt::format("Diagnosis of {} traces", traces.size()));
  for (const auto& sentence : overview(diagnosis)) page.paragraph(sentence);
  if (diagnosis.timelines.size() > 1 || !diagnosis.ranks.empty()) {
    page.table(timeline_table(diagnosis));
  }
  page.findings(placed_findings(diagnosis), view);
  if (diagnosis.findings.empty()) page.paragraph("Nothing was found that would save 5% or more.");
  page.notes(diagnosis.notes);

  const auto& kernels = diagnosis.kernels;
  page.heading(2, "Kernels and transfers");
  page.table(kernel_table(kernels, kMostRowsInSight));
  page.table(transfer_table(diagnosis.timelines));
  if (kernels.size() > kMostRowsInSight) {
    add_folded(page, "All kernels", kernels.size(), kernel_table(kernels, kMostRows));
  }
  add_folded(page, "Full names", kernels.size(), full_name_table(kernels));
  add_folded(page, "Ranges", diagnosis.ranges.size(), range_table(diagnosis.ranges));
}

}  // namespace kerf
