#pragma once

#include <algorithm>
#include <filesystem>
#include <vector>

#include "harness/analysis/diagnose.hpp"
#include "harness/trace/import/read_trace.hpp"
#include "reports/files.hpp"

namespace kerf::cli {

/// Reads the files and folders that the user named, for a command that will write `output`.
inline std::vector<Trace> read_traces(const std::vector<std::filesystem::path>& inputs,
                                      const std::filesystem::path& output) {
  const auto paths = find_traces(inputs);
  refuse_to_overwrite(output, paths);
  std::vector<Trace> traces;
  for (const auto& path : paths) {
    traces.push_back(read_trace(path));
    // A folder may also hold the traces of launchers and helpers, which use no GPU.
    if (std::ranges::find(inputs, path) != inputs.end()) require_gpu_work(traces.back());
  }
  return traces;
}

}  // namespace kerf::cli
