#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/profile/capture_options.hpp"
#include "harness/profile/program.hpp"

namespace kerf {

struct ProfileOptions {
  std::vector<std::string> program;
  /// With an empty folder, a new one is made. The prefix is kerf's to choose.
  CaptureOptions capture;
  /// Where to write a second copy of the report; "-" is standard output.
  std::filesystem::path json;
};

/// Runs the program once under capture, saves its diagnosis beside its traces, and prints it on
/// standard error. Throws InputError only before the program has run: afterwards, its status
/// stands.
ProgramEnd profile(ProfileOptions options);

}  // namespace kerf
