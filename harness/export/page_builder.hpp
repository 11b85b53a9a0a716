#pragma once

#include <filesystem>
#include <ostream>
#include <span>
#include <string_view>
#include <vector>

#include "harness/analysis/diagnose.hpp"
#include "reports/page/page.hpp"
#include "reports/tables/precision_rows.hpp"

namespace kerf {

/// Gathers reports and traces into one page. All run reports share a section, which comes last.
class PageBuilder {
 public:
  explicit PageBuilder(DiagnoseOptions options) : options_(std::move(options)) {}

  /// Throws InputError, naming the file, unless it is a report of kerf's. A diagnosis gets its
  /// timeline if the traces that it names are still there.
  void add_report(const std::filesystem::path& path);
  /// Diagnoses the traces together.
  void add_traces(std::span<const Trace> traces);

  /// Those that reports led to.
  [[nodiscard]] const std::vector<std::filesystem::path>& traces_read() const {
    return traces_read_;
  }

  void write(std::ostream& out, std::string_view title) &&;

 private:
  void add_diagnosis_report(Diagnosis diagnosis, const std::filesystem::path& path);

  DiagnoseOptions options_;
  Page page_;
  std::vector<NamedReport> runs_;
  std::vector<std::filesystem::path> traces_read_;
};

}  // namespace kerf
