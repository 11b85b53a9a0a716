#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/profile/capture_options.hpp"

namespace kerf {

/// Why this kerf cannot trace, in words for the user; nothing if it has its capture library.
std::optional<std::string> why_no_capture();

/// The variables to add to a child's environment, so that it and its own children are captured.
/// Throws InputError if there is no capture library, or the kernel filter does not compile.
std::map<std::string, std::string> capture_environment(const CaptureOptions& options);

/// The traces that were written with this folder and prefix, sorted by name. A process that used
/// neither CUDA nor NVTX writes none.
std::vector<std::filesystem::path> captured_traces(const CaptureOptions& options);

}  // namespace kerf
