#include "harness/gate/render.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "reports/comparison_summary.hpp"
#include "reports/format.hpp"
#include "reports/utf8.hpp"

namespace kerf {
namespace {

constexpr std::size_t kTerminalWidth = 120;
constexpr std::size_t kMarkdownBytes = 60'000;

/// Never starts a line with users' text, which a CI runner could take for a command.
std::string bullet(const std::string& text, std::size_t indent) {
  return std::string(indent, ' ') + "- " + printable(text) + '\n';
}

std::string to_text(const GateSummary& summary) {
  std::string text = to_text(summary.table, kTerminalWidth);
  for (const Account& account : summary.accounts) {
    text += '\n' + printable(account.title) + '\n';
    for (const auto& line : account.lines) text += bullet(line, 2);
  }
  if (!summary.notes.empty()) text += '\n';
  for (const auto& note : summary.notes) text += bullet(note, 0);
  return text + '\n' + summary.headline + '\n';
}

/// The whole lines of `text` that fit in `bytes`.
std::string fitted(std::string text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  text.resize(text.rfind('\n', bytes) + 1);
  return text + "\nThe rest is in the JSON report.\n";
}

std::string to_markdown(const GateSummary& summary) {
  const auto rows = [&](std::size_t from, std::size_t to) {
    const auto first = summary.table.rows.begin();
    return to_markdown(Table{summary.table.columns, {first + from, first + to}});
  };
  const auto item = [](const std::string& text) {
    return "- " + escape_markdown(shorten(text, 400)) + '\n';
  };
  std::string text = fmt::format("### kerf: {}\n\n", summary.headline);
  if (summary.notable_rows > 0)
    text += fitted(rows(0, summary.notable_rows), kMarkdownBytes / 3) + '\n';
  std::string accounts;
  for (const Account& account : summary.accounts) {
    accounts += item(account.title);
    for (const auto& line : account.lines) accounts += "  " + item(line);
  }
  if (!accounts.empty()) text += fitted(accounts, kMarkdownBytes / 3) + '\n';
  if (const std::size_t count = summary.table.rows.size(); count > summary.notable_rows) {
    text += fmt::format("<details><summary>Other cases: {}</summary>\n\n{}\n</details>\n\n",
                        count - summary.notable_rows,
                        fitted(rows(summary.notable_rows, count), kMarkdownBytes / 4));
  }
  std::string notes;
  for (const auto& note : summary.notes) notes += item(note);
  return text + fitted(notes, kMarkdownBytes / 12);
}

/// XML 1.0 has no way to write control characters, U+FFFE, U+FFFF or bytes that are not UTF-8.
std::string escape_xml(const std::string& text) {
  std::string escaped;
  for (const char byte : valid_utf8(printable(text))) {
    if (std::string_view("&<>\"").find(byte) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(byte));
    } else {
      escaped +=
          escaped.ends_with("\xEF\xBF") && (byte == '\xBE' || byte == '\xBF') ? '\xBD' : byte;
    }
  }
  return escaped;
}

/// The JUnit element that holds a case's outcome, or none if it simply passed.
std::string junit_tag(const ComparedCase& compared) {
  if (compared.blocks) return "failure";
  return compared.verdict == Verdict::skipped || compared.verdict == Verdict::inconclusive ||
                 compared.verdict == Verdict::missing
             ? "skipped"
             : "";
}

}  // namespace

std::string to_text(const Comparison& comparison) { return to_text(summarize(comparison)); }
std::string to_markdown(const Comparison& comparison) { return to_markdown(summarize(comparison)); }
std::string to_text(const History& history) { return to_text(summarize(history)); }
std::string to_markdown(const History& history) { return to_markdown(summarize(history)); }

std::string to_junit(const Comparison& comparison) {
  std::vector<ComparedCase> cases = comparison.cases;
  // A run that was cut off fails the gate, though each case that it reached may have passed.
  if (comparison.verdict == Verdict::failed && std::ranges::none_of(cases, &ComparedCase::blocks)) {
    cases.push_back({.id = "the whole run",
                     .verdict = Verdict::failed,
                     .blocks = true,
                     .reason = "it was cut off"});
  }
  std::map<std::string, int> counts;
  std::string body;
  for (const ComparedCase& compared : cases) {
    const std::string tag = junit_tag(compared);
    ++counts[tag];
    const std::string message = escape_xml(outcome(compared));
    std::string lines = message;
    for (const auto& line : explanation(compared)) lines += '\n' + escape_xml(line);
    body += fmt::format("  <testcase classname=\"kerf\" name=\"{}\" time=\"{:.9f}\">\n",
                        escape_xml(compared.id),
                        compared.new_time ? compared.new_time->median_ns * 1e-9 : 0);
    body += tag.empty() ? fmt::format("   <system-out>{}</system-out>\n", lines)
                        : fmt::format("   <{0} message=\"{1}\">{2}</{0}>\n", tag, message, lines);
    body += "  </testcase>\n";
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      " <testsuite name=\"kerf\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n"
      "{} </testsuite>\n</testsuites>\n",
      cases.size(), counts["failure"], counts["skipped"], body);
}

}  // namespace kerf
