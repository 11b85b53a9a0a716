#pragma once

#include <CLI/CLI.hpp>
#include <functional>

namespace kerf::cli {

/// Exit codes. 2, for bad usage or input, comes from throwing InputError.
inline constexpr int kFine = 0;
inline constexpr int kFailed = 1;
inline constexpr int kBadInput = 2;
inline constexpr int kInconclusive = 3;

/// Runs a command once its options are parsed, and gives the exit code.
using Action = std::function<int()>;

/// What follows the first `--`, untouched: CLI11 would split an argument such as "[1,2]".
using Program = std::vector<std::string>;

// Each describes its subcommand, with an example in the footer, and declares its options.
Action run_command(CLI::App& command, const Program& program);
Action profile_command(CLI::App& command, const Program& program);
Action diagnose_command(CLI::App& command);
Action compare_command(CLI::App& command);
Action ab_command(CLI::App& command, const Program& program);
Action history_command(CLI::App& command);
Action table_command(CLI::App& command);
Action html_command(CLI::App& command);
Action export_command(CLI::App& command);
Action merge_command(CLI::App& command);
Action list_command(CLI::App& command);
Action doctor_command(CLI::App& command);

}  // namespace kerf::cli
