#pragma once

#include "harness/profile/capture_options.hpp"
#include "harness/runner/executor.hpp"

namespace kerf {

/// Runs the GPU cases among `tasks` under the capture library, and adds what it saw to the report.
/// What goes wrong here becomes a note: a case's check and time hold without a profile.
void profile_pass(Executor& executor, Tasks tasks, CaptureMode mode);

/// Runs a program once with nothing but its NVTX ranges recorded, and gives the time for which
/// `command.range` was open. Throws CommandFailed.
double time_range(const Command& command, std::map<std::string, std::string> environment,
                  double timeout_s);

}  // namespace kerf
