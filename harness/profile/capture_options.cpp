#include "harness/profile/capture_options.hpp"

#include <charconv>
#include <cstdlib>
#include <initializer_list>
#include <string_view>
#include <type_traits>

namespace kerf {
namespace {

constexpr const char* kFolderVariable = "KERF_CAPTURE_FOLDER";

template <typename Options, typename Visit>
void each_option(Options& options, Visit visit) {
  visit(kFolderVariable, options.folder);
  visit("KERF_CAPTURE_PREFIX", options.prefix);
  visit("KERF_CAPTURE_MODE", options.mode);
  visit("KERF_CAPTURE_SAMPLE_HOST", options.sample_host);
  visit("KERF_CAPTURE_FLUSH_AFTER_RANGES", options.flush_after_ranges);
  visit("KERF_CAPTURE_RANGE", options.range);
  visit("KERF_CAPTURE_PROFILER_API", options.profiler_api);
  visit("KERF_CAPTURE_DELAY_NS", options.delay_ns);
  visit("KERF_CAPTURE_DURATION_NS", options.duration_ns);
  visit("KERF_CAPTURE_KERNEL_FILTER", options.kernel_filter);
  visit("KERF_CAPTURE_LAUNCH_LIMIT", options.launch_limit);
  visit("KERF_CAPTURE_REPLAY", options.replay);
}

std::optional<int> first_number(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    const char* value = std::getenv(variable);
    const std::string_view text = value != nullptr ? value : "";
    int number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error == std::errc() && end == text.end() && number >= 0) return number;
  }
  return std::nullopt;
}

}  // namespace

std::map<std::string, std::string> option_variables(const CaptureOptions& options) {
  std::map<std::string, std::string> variables;
  each_option(options, [&]<typename T>(const char* name, const T& value) {
    if constexpr (std::is_class_v<T>) {
      variables[name] = value;
    } else {
      variables[name] = std::to_string(static_cast<std::int64_t>(value));
    }
  });
  return variables;
}

std::optional<CaptureOptions> options_from_environment() {
  if (std::getenv(kFolderVariable) == nullptr) return std::nullopt;
  CaptureOptions options;
  each_option(options, []<typename T>(const char* name, T& value) {
    const char* text = std::getenv(name);
    if (text == nullptr) return;
    if constexpr (std::is_class_v<T>) {
      value = text;
    } else {
      value = static_cast<T>(std::strtoll(text, nullptr, 10));
    }
  });
  return options;
}

// The innermost launcher comes first: torchrun and mpirun are often started by srun. SLURM_PROCID
// is also set in a batch script, where only SLURM_STEP_NUM_TASKS tells that srun was used.
std::optional<int> launcher_rank() {
  if (!launcher_size()) return std::nullopt;
  return first_number({"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"});
}

std::optional<int> launcher_size() {
  return first_number({"WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
}

}  // namespace kerf
