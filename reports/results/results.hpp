#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/run_report.hpp"

namespace kerf {

enum class Tool : std::uint8_t { kerf, google_benchmark, nvbench };

struct Mean {
  double ns = 0;
  /// The file has no median for this case, so the report holds this mean in its place.
  bool alone = false;
};

/// The options with which an NVBench run was limited to part of its executable.
struct Selection {
  std::string benchmarks;
  std::string axes;
  std::string devices;
};

/// What one file says about one device. Another tool's file is one process.
struct Results {
  /// The file, for messages.
  std::string name;
  Tool tool = Tool::kerf;
  RunReport report;
  /// By case. A median must never be compared with a mean.
  std::map<std::string, Mean> means;
  Selection selection;
};

/// Reads a kerf run report, or Google Benchmark's or NVBench's JSON. Throws InputError.
std::vector<Results> read_result_file(const std::filesystem::path& path);

/// The same for a file, or for every .json file in or below a folder. There, JSON of other kinds
/// and copies of a file already read are passed over, each with a line in `notes`.
std::vector<Results> read_results(const std::filesystem::path& path,
                                  std::vector<std::string>& notes);

/// Like `read_results`, but a file or folder that holds no results gives none.
std::vector<Results> find_results(const std::filesystem::path& path,
                                  std::vector<std::string>& notes);

/// The entries of a folder that are not hidden, with "run2" before "run10". Throws InputError.
std::vector<std::filesystem::path> folder_entries(const std::filesystem::path& folder);

}  // namespace kerf
