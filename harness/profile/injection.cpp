#include "harness/profile/injection.hpp"

#include <fmt/format.h>
#include <regex.h>

#include <algorithm>
#include <array>

#include "reports/error.hpp"
#include "reports/files.hpp"

namespace kerf {

namespace fs = std::filesystem;

namespace {

fs::path capture_library() { return installed_file("lib/kerf/libkerf-capture.so"); }

void check_filter(const std::string& filter) {
  regex_t compiled{};
  if (const int error = regcomp(&compiled, filter.c_str(), REG_EXTENDED | REG_NOSUB)) {
    std::array<char, 128> reason{};
    regerror(error, &compiled, reason.data(), reason.size());
    throw InputError(fmt::format("the kernel filter \"{}\" is not a regular expression: {}", filter,
                                 reason.data()));
  }
  regfree(&compiled);
}

}  // namespace

std::optional<std::string> why_no_capture() {
  if (fs::exists(capture_library())) return std::nullopt;
  return "this kerf has no capture library (lib/kerf/libkerf-capture.so): build it where the CUDA "
         "Toolkit and its CUPTI are installed";
}

std::map<std::string, std::string> capture_environment(const CaptureOptions& options) {
  check_filter(options.kernel_filter);
  if (const auto reason = why_no_capture()) throw InputError(*reason);
  CaptureOptions anchored = options;
  anchored.folder = fs::current_path() / options.folder;
  auto variables = option_variables(anchored);
  variables["CUDA_INJECTION64_PATH"] = capture_library();
  variables["NVTX_INJECTION64_PATH"] = capture_library();
  return variables;
}

std::vector<fs::path> captured_traces(const CaptureOptions& options) {
  std::vector<fs::path> traces;
  std::error_code no_folder;
  for (const auto& entry : fs::directory_iterator(options.folder, no_folder)) {
    const fs::path& path = entry.path();
    if (path.extension() == ".kerf" && path.filename().string().starts_with(options.prefix + "-")) {
      traces.push_back(path);
    }
  }
  std::ranges::sort(traces);
  return traces;
}

}  // namespace kerf
