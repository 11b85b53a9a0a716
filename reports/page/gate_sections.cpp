#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "reports/comparison_summary.hpp"
#include "reports/format.hpp"
#include "reports/page/sections.hpp"

namespace kerf {
namespace {

constexpr std::size_t kMostRatios = 60;
constexpr std::size_t kMostTrends = 60;

/// Slower is orange and faster is blue, and each verdict has a marker of its own.
int colour_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::faster:
      return 0;
    case Verdict::slower:
      return 1;
    case Verdict::same:
      return 2;
    default:
      return verdict == Verdict::inconclusive ? 3 : 5;
  }
}

/// The most serious verdict first, and within a verdict the largest change.
template <class Case>
std::vector<const Case*> most_notable(std::vector<const Case*> cases, std::size_t most) {
  std::ranges::stable_sort(cases, std::greater(), [](const Case* item) {
    return std::pair(item->verdict, std::abs(std::log(std::optional(item->ratio).value())));
  });
  cases.resize(std::min(cases.size(), most));
  return cases;
}

Chart ratio_chart(const std::vector<const ComparedCase*>& cases) {
  Chart chart{.title = "New time over base time, with its interval",
              .x = {.title = "faster to the left, slower to the right",
                    .unit = "ratio",
                    .is_logarithmic = true}};
  std::map<Verdict, Series, std::greater<>> by_verdict;
  Series threshold{.name = "threshold", .style = "guide", .dash = 1};
  for (const ComparedCase* compared : cases) {
    const auto row = static_cast<double>(chart.y.categories.size());
    chart.y.categories.push_back(shorten(compared->id, 64));
    by_verdict[compared->verdict].points.push_back(
        {*compared->ratio, row, compared->low, compared->high, compared->id});
    for (const double edge : {row - 0.5, row + 0.5}) {
      threshold.points.push_back({limit_of(*compared), edge});
    }
  }
  for (auto& [verdict, series] : by_verdict) {
    chart.series.push_back({to_string(verdict), "points", colour_of(verdict), 0, series.points});
  }
  const double bottom = static_cast<double>(cases.size()) - 0.5;
  chart.series.push_back({.style = "guide", .points = {{1, -0.5}, {1, bottom}}});
  chart.series.push_back(std::move(threshold));
  return chart;
}

Chart trend_chart(const CaseHistory& history) {
  Chart chart{.title = fmt::format("{}{}: {}", history.id, history.gpu ? " on " + *history.gpu : "",
                                   to_string(history.verdict)),
              .y = {.title = "time", .unit = "ns"}};
  Series measured{"median, with its interval", "points", 0};
  Series level{"level", "steps", 1};
  for (const HistoryPoint& point : history.points) {
    const auto x = static_cast<double>(chart.x.categories.size());
    const bool is_hash = point.commit.find_first_not_of("0123456789abcdef") >= 12;
    chart.x.categories.push_back(is_hash ? point.commit.substr(0, 8) : shorten(point.commit, 20));
    measured.points.push_back({x, point.median_ns, point.low_ns, point.high_ns, point.commit});
    level.points.push_back({x, point.level_ns});
  }
  chart.series = {measured, level};
  return chart;
}

void add_summary(Page& page, const GateSummary& summary, const std::vector<Chart>& charts,
                 std::size_t left_out) {
  page.paragraph(summary.headline);
  page.charts(charts);
  if (left_out > 0) page.paragraph(fmt::format("{} more cases are in the table alone.", left_out));
  page.table(summary.table);
  for (const Account& account : summary.accounts) {
    page.heading(3, account.title);
    for (const auto& line : account.lines) page.paragraph(line);
  }
  page.notes(summary.notes);
}

}  // namespace

void add_section(Page& page, const Comparison& comparison) {
  std::vector<const ComparedCase*> measured;
  for (const auto& compared : comparison.cases) {
    if (compared.ratio > 0) measured.push_back(&compared);
  }
  const auto drawn = most_notable(measured, kMostRatios);
  page.heading(1,
               fmt::format("{} against {}", comparison.new_side.name, comparison.base_side.name));
  add_summary(page, summarize(comparison),
              drawn.empty() ? std::vector<Chart>() : std::vector{ratio_chart(drawn)},
              measured.size() - drawn.size());
}

void add_section(Page& page, const History& history) {
  std::vector<const CaseHistory*> measured;
  for (const auto& item : history.cases) {
    if (!item.points.empty() && item.ratio > 0) measured.push_back(&item);
  }
  std::vector<Chart> charts;
  for (const auto* item : most_notable(measured, kMostTrends)) charts.push_back(trend_chart(*item));
  page.heading(1, fmt::format("History of {} commits", history.commits.size()));
  add_summary(page, summarize(history), charts, measured.size() - charts.size());
}

}  // namespace kerf
