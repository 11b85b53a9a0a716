#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/trace/trace.hpp"
#include "reports/diagnosis.hpp"

namespace kerf {

/// Stands for the program in the `ncu` command of the notes.
inline constexpr const char* kProgramStandIn = "PROGRAM";

struct DiagnoseOptions {
  /// Only the ranges of this name or path, and the work launched while one was open.
  std::optional<std::string> range;
  std::optional<Ceilings> ceilings;
  /// Parts of the names of kernels that launch children, beyond those that the trace marks.
  std::vector<std::string> parent_kernels;
};

/// Whether the trace holds an operation with times, or a counted launch.
bool has_gpu_work(const Trace& trace);
/// Throws InputError, naming the file, if it has none and was not cut. The message tells a program
/// that used no GPU from tracing that failed.
void require_gpu_work(const Trace& trace);

/// Traces with no GPU work get a note. Throws InputError if none has any, or if none has the range.
Diagnosis diagnose(std::span<const Trace> traces, const DiagnoseOptions& options = {});

}  // namespace kerf
