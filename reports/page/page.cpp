#include "reports/page/page.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include "reports/format.hpp"
#include "reports/json.hpp"
#include "reports/page/assets.hpp"
#include "reports/report_file.hpp"

namespace kerf {

KERF_JSON_RECORD(Axis, title, unit, is_logarithmic, categories)
KERF_JSON_RECORD(Point, x, y, low, high, label)
KERF_JSON_RECORD(Series, name, style, colour, dash, points)
KERF_JSON_RECORD(Chart, title, x, y, series)

namespace {

/// With no '<' in it, no text can end the script element that holds it.
std::string script_text(const Json& json) {
  std::string text;
  for (const char c : json.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    text += c == '<' ? R"(\u003c)" : std::string_view(&c, 1);
  }
  return text;
}

constexpr std::string_view kBeginData = R"(<script type="application/json">)";

/// Three small numbers for each span: the time since the last one ended, its length and its label.
void append_spans(std::string& text, std::span<const ViewSpan> spans) {
  std::int64_t reached_ns = 0;
  for (const ViewSpan& span : spans) {
    fmt::format_to(std::back_inserter(text), FMT_COMPILE("{},{},{},"), span.start_ns - reached_ns,
                   span.end_ns - span.start_ns, span.label);
    reached_ns = span.end_ns;
  }
  if (!spans.empty()) text.pop_back();
}

/// The attribute that tells the script where a finding lies, if the view has its timeline.
std::string place_attribute(const Finding& finding, const TimelineView* view) {
  if (view == nullptr || finding.timeline.value_or(SIZE_MAX) >= view->timelines.size()) return "";
  const ViewPlace& place = view->timelines[*finding.timeline];
  Json intervals = Json::array();
  for (const auto& [start_ns, end_ns] : finding.intervals) {
    intervals.push_back({0.0 + place.start_ns + start_ns, 0.0 + place.start_ns + end_ns});
  }
  if (intervals.empty()) intervals.push_back({place.start_ns, place.end_ns});
  const Json json = {{"group", place.group}, {"intervals", intervals}};
  return fmt::format(R"( role="button" tabindex="0" data-place="{}")", escape_html(json.dump()));
}

}  // namespace

void Page::heading(int level, std::string_view text) {
  body_ += fmt::format("<h{0}>{1}</h{0}>\n", level, escape_html(text));
}

void Page::paragraph(std::string_view text) {
  if (!text.empty()) body_ += "<p>" + escape_html(text) + "</p>\n";
}

void Page::notes(std::span<const std::string> lines) {
  for (const std::string_view line : lines) {
    const auto end = std::min(line.find('\n'), line.size());
    body_ += R"(<p class="note">)" + escape_html(line.substr(0, end));
    // A command's lines stay lines: joined, a backslash that ends one would escape a space.
    for (auto rest = line.substr(end); !rest.empty();) {
      const auto command = rest.substr(0, rest.find('\n', 1));
      body_ += "<br><code>" + escape_html(command.substr(1)) + "</code>";
      rest.remove_prefix(command.size());
    }
    body_ += "</p>\n";
  }
}

void Page::table(const Table& table) {
  if (!table.rows.empty()) body_ += R"(<div class="table">)" + to_html(table) + "</div>\n";
}

void Page::charts(std::span<const Chart> charts) {
  if (charts.empty()) return;
  if (assets::kChartLibrary.empty()) {
    return paragraph("This kerf was built without Chart.js, so it draws no charts.");
  }
  has_charts_ = true;
  body_ += R"(<div class="charts">)";
  for (const Chart& chart : charts) {
    body_ +=
        fmt::format(R"(<figure class="chart"><figcaption>{}</figcaption>{}{}</script></figure>)",
                    escape_html(chart.title), kBeginData, script_text(chart));
  }
  body_ += "</div>\n";
}

void Page::timeline(const TimelineView& view) {
  Json labels = Json::array();
  for (const auto& label : view.labels) labels.push_back({label.text, label.shade});
  Json groups = Json::array();
  for (const auto& group : view.groups) {
    Json rows = Json::array();
    for (const auto& row : group.rows) rows.push_back(row.title);
    groups.push_back({{"title", group.title}, {"rows", rows}});
  }
  Json span = Json::array();
  for (const auto& place : view.timelines) span.push_back({place.start_ns, place.end_ns});
  body_ += fmt::format(R"(<figure class="timeline">{}{}</script>)", kBeginData,
                       script_text({{"labels", labels}, {"groups", groups}, {"timelines", span}}));
  // One element for each row, since a browser's strings are bounded.
  for (const auto& group : view.groups) {
    for (const auto& row : group.rows) {
      body_.append(kBeginData).append("[");
      append_spans(body_, row.spans);
      body_ += "]</script>\n";
    }
  }
  body_ += "</figure>\n";
  notes(view.notes);
}

void Page::findings(std::span<const Finding> findings, const TimelineView* view) {
  body_ += "<section>";
  if (view != nullptr) timeline(*view);
  for (const Finding& finding : findings) {
    body_ += fmt::format(
        R"(<div class="finding"{}><b>{}</b> <code>{}</code> <span class="saving">{}</span>)"
        "<p>{} {}</p></div>\n",
        place_attribute(finding, view), escape_html(finding.id), escape_html(finding.where),
        finding.saving_ns ? "saves " + format_duration(*finding.saving_ns) : "",
        escape_html(finding.summary), escape_html(finding.advice));
  }
  body_ += "</section>\n";
}

void Page::begin_details(std::string_view summary) {
  body_ += "<details><summary>" + escape_html(summary) + "</summary>\n";
}

void Page::end_details() { body_ += "</details>\n"; }

void Page::write(std::ostream& out, std::string_view title) const {
  out << R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>)"
      << escape_html(title) << "</title>\n<style>\n"
      << assets::kStyle << "</style></head><body>\n"
      << body_ << "<footer>kerf " << kerf_version() << "</footer>\n";
  if (has_charts_) out << "<script>\n" << assets::kChartLibrary << "</script>\n";
  out << "<script>\n\"use strict\";\n" << assets::kScript << "</script></body></html>\n";
}

}  // namespace kerf
