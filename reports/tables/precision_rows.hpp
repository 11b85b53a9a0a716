#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reports/run_report.hpp"

namespace kerf {

struct NamedReport {
  /// The file's name, which tells two runs on one model of GPU apart.
  std::string name;
  RunReport report;
};

/// One case on one device, in each of its precisions.
struct PrecisionRow {
  /// The case's id without its precision.
  std::string name;
  std::string device;
  const RunReport* report = nullptr;
  /// Unknown if that of any of its cases is.
  Processor processor = Processor::gpu;
  std::map<std::string, const CaseResult*> cases;
  /// The row of the same case on the first device that has it, unless this is that row.
  std::optional<std::size_t> first_device_row;

  [[nodiscard]] const CaseResult* find(const std::string& precision) const;
};

/// The precision against which the others are measured.
inline const std::string kReferencePrecision = "fp64";

/// The reference comes first, then fp32, then all others.
inline int precision_rank(const std::string& precision) {
  return precision == kReferencePrecision ? 0 : precision == "fp32" ? 1 : 2;
}

/// Views of the reports, which must outlive this.
struct PrecisionRows {
  /// fp64, fp32, then any others.
  std::vector<std::string> precisions;
  /// In the order of the cases, with each case's devices together.
  std::vector<PrecisionRow> rows;
  bool compares_devices = false;
};

PrecisionRows precision_rows(std::span<const NamedReport> reports);

/// The case's id without its precision.
std::string name_without_precision(const CaseResult& result);
/// What follows a name so that it cannot pass for a GPU's: " (CPU)", " (CPU or GPU)" or nothing.
std::string_view processor_suffix(Processor processor, std::string_view variant);
/// The output of this name, if it is one number.
std::optional<double> scalar_output(const CaseResult& result, const std::string& name);
bool has_time(const CaseResult* result);

}  // namespace kerf
