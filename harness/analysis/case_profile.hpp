#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "harness/analysis/diagnose.hpp"
#include "reports/run_report.hpp"

namespace kerf {

class TraceIndex;

/// The trace of one pass over a suite. Each case is a top-level range named by its id, and each
/// invocation a range "measured" inside it.
class SuiteTrace {
 public:
  /// `trace` must outlive this.
  explicit SuiteTrace(const Trace& trace);
  ~SuiteTrace();
  SuiteTrace(const SuiteTrace&) = delete;
  SuiteTrace& operator=(const SuiteTrace&) = delete;

  /// Fills in the kernels, ranges, timeline, findings, peak memory and health of one invocation.
  /// Savings are those of the untraced run if `result.time_ns` is set. Gives false, and changes
  /// nothing, if the trace has no invocation of the case.
  bool add_profile(CaseResult& result, const DiagnoseOptions& options = {}) const;

  /// Merges this pass's counters into the kernels that `add_profile` gave, and redoes the findings
  /// about the inside of kernels. Gives false if no launch of the case was counted.
  bool add_counters(CaseResult& result, const DiagnoseOptions& options = {}) const;

 private:
  std::unique_ptr<const TraceIndex> index_;
};

/// The same two for a case that is a whole program, given the traces of its processes. They heed
/// `options.range`. Of several timelines, the result keeps the busiest.
bool add_program_profile(CaseResult& result, std::span<const Trace> traces,
                         const DiagnoseOptions& options = {});
bool add_program_counters(CaseResult& result, std::span<const Trace> traces,
                          const DiagnoseOptions& options = {});

/// The host time for which a range of this name or path was open: the longest over the processes.
/// Empty if there is no such range.
std::optional<std::int64_t> range_duration_ns(std::span<const Trace> traces,
                                              const std::string& name);

}  // namespace kerf
