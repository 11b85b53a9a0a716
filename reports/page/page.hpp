#pragma once

#include <ostream>
#include <span>
#include <string>
#include <string_view>

#include "reports/diagnosis.hpp"
#include "reports/page/chart.hpp"
#include "reports/page/timeline_view.hpp"
#include "reports/table.hpp"

namespace kerf {

/// One HTML file that loads nothing else. Every string given to it is shown as plain text.
class Page {
 public:
  void heading(int level, std::string_view text);
  void paragraph(std::string_view text);
  /// What follows a line break in a note is a command.
  void notes(std::span<const std::string> lines);
  /// A table with no rows is left out.
  void table(const Table& table);
  void charts(std::span<const Chart> charts);
  /// With a view, it is drawn first, and a click on a finding shows its place in it.
  void findings(std::span<const Finding> findings, const TimelineView* view = nullptr);

  /// What comes between these two is folded away under `summary`.
  void begin_details(std::string_view summary);
  void end_details();

  void write(std::ostream& out, std::string_view title) const;

 private:
  void timeline(const TimelineView& view);

  std::string body_;
  bool has_charts_ = false;
};

}  // namespace kerf
