#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/runner/answer.hpp"
#include "harness/runner/config_node.hpp"

namespace kerf {

/// A whole program as a case.
struct Command {
  std::vector<std::string> arguments;
  /// Where it runs; empty for kerf's own working folder.
  std::filesystem::path folder;
  std::map<std::string, std::string> environment;
  /// With neither of these two, its time is its wall time.
  std::optional<std::string> printed;
  std::optional<std::string> range;
  double printed_unit_ns = 0;
  /// Empty if it has no result to compare.
  std::filesystem::path output;
  /// How `output` is read if it is neither text nor .npy.
  std::optional<RawType> raw_type;
};

/// Reads the keys that describe the program itself. It runs in `config_folder`.
Command parse_command(const ConfigNode& entry, const std::filesystem::path& config_folder,
                      const std::string& precision);

/// The program failed, or did not give what its case asks of it. Ends with the end of its output.
class CommandFailed : public std::runtime_error {
 public:
  explicit CommandFailed(const std::string& what, const std::string& output_tail = {})
      : std::runtime_error(output_tail.empty() ? what
                                               : what + "; its output ends:\n" + output_tail) {}
};

struct CommandRun {
  /// The printed time if there is one, else the wall time.
  double time_ns = 0;
  std::string output_tail;
};

/// Runs it once, with `environment` added to its own. Throws CommandFailed.
CommandRun run_command(const Command& command,
                       const std::map<std::string, std::string>& environment, double timeout_s);

/// The same, and reads the `output` that this run wrote, if the command has one.
std::optional<Answer> run_for_answer(const Command& command,
                                     const std::map<std::string, std::string>& environment,
                                     double timeout_s);

}  // namespace kerf
