#pragma once

#include <map>
#include <string>
#include <vector>

namespace kerf {

/// How a program ended.
struct ProgramEnd {
  int exit_code = 0;
  /// The signal that killed it, or 0.
  int signal = 0;
};

/// Runs a program as if kerf were not there: it has kerf's input, output, terminal and process
/// group, and gets each signal once, whether that was sent to kerf or to the whole job.
/// Throws InputError if it cannot be started.
ProgramEnd run_in_foreground(const std::vector<std::string>& arguments,
                             const std::map<std::string, std::string>& added_environment,
                             bool output_to_stderr);

/// Kills kerf with the signal that killed the program, or else gives its exit code.
int end_like(const ProgramEnd& end);

/// The arguments as a shell would need them typed.
std::string shell_command(const std::vector<std::string>& arguments);

}  // namespace kerf
