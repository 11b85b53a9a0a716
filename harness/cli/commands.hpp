#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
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
[[gnu::weak]] Action run_command(CLI::App& command, const Program& program);
[[gnu::weak]] Action profile_command(CLI::App& command, const Program& program);
[[gnu::weak]] Action diagnose_command(CLI::App& command);
[[gnu::weak]] Action compare_command(CLI::App& command);
[[gnu::weak]] Action ab_command(CLI::App& command, const Program& program);
[[gnu::weak]] Action history_command(CLI::App& command);
[[gnu::weak]] Action table_command(CLI::App& command);
[[gnu::weak]] Action html_command(CLI::App& command);
[[gnu::weak]] Action export_command(CLI::App& command);
[[gnu::weak]] Action merge_command(CLI::App& command);
[[gnu::weak]] Action list_command(CLI::App& command);
[[gnu::weak]] Action doctor_command(CLI::App& command);

}  // namespace kerf::cli
