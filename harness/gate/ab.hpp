#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/gate/alternation.hpp"

namespace kerf {

struct AbOptions {
  /// Each is an executable or a config, and then its arguments.
  std::vector<std::string> base;
  std::vector<std::string> next;
  /// With none, it is read from the files.
  std::optional<Kind> kind;
  /// What both sides share: the config, filter, device, parameters and time limits.
  RunOptions run;
  AlternationOptions alternation;
  bool allow_shared_library = false;
  /// A new or empty folder for each side's results and traces; with none they are not kept.
  std::optional<std::filesystem::path> save;
};

/// All of `kerf ab`. Throws InputError and Interrupted.
Comparison run_ab(AbOptions options);

}  // namespace kerf
