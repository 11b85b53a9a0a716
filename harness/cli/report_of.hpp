#pragma once

#include <filesystem>

namespace kerf::cli {

/// The report that `kerf run` left in a folder, or `input` itself if it is no folder.
inline std::filesystem::path report_of(const std::filesystem::path& input) {
  return std::filesystem::is_directory(input) ? input / "report.json" : input;
}

}  // namespace kerf::cli
