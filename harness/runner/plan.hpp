#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/protocol/messages.hpp"
#include "harness/runner/command.hpp"
#include "harness/runner/run.hpp"

namespace kerf {

inline constexpr std::size_t kConfigLimitBytes = std::size_t{1} << 20;

/// One case to be run: by the suite, or as a program of its own.
struct Task {
  protocol::PlannedCase planned;
  /// Where it was asked for: "my.json: cases[1]".
  std::string place;
  std::optional<Command> command;
  std::vector<std::string> parent_kernels;

  /// Only a trace can tell whether it uses the GPU, so it runs without one too.
  [[nodiscard]] bool may_need_no_gpu() const { return command || planned.adopted(); }
};

/// The id of the case that differs from this one only in being fp64.
std::string fp64_twin(const protocol::PlannedCase& planned);

/// The cases that `options` ask for, after its filter and device. `suite` is called only if a
/// case needs one. Throws InputError.
std::vector<Task> plan_tasks(const RunOptions& options,
                             const std::function<const protocol::SuiteSpec&()>& suite);

std::vector<std::string> built_in_config_names();

}  // namespace kerf
