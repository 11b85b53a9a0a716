#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/cli/commands.hpp"
#include "harness/gate/compare.hpp"
#include "reports/history.hpp"

namespace kerf::cli {

/// The options that `compare`, `ab` and `history` share.
class GateFlags {
 public:
  void declare(CLI::App& command);
  void declare_junit(CLI::App& command);

  /// Reads the policy. Throws InputError, also for an output that cannot be written or that
  /// would replace one of the `inputs`.
  [[nodiscard]] GateOptions options(std::vector<std::filesystem::path> inputs) const;
  /// Throws InputError if an output would replace one of the side's files.
  void protect(const Side& side) const;

  /// Prints and writes a report, and gives the exit code.
  [[nodiscard]] int finish(const Comparison& comparison) const;
  [[nodiscard]] int finish(const History& history) const;

 private:
  [[nodiscard]] std::vector<std::string> outputs() const;
  template <class Report>
  void write(const Report& report, const char* kind) const;

  std::optional<std::string> filter_;
  std::optional<double> threshold_percent_;
  std::optional<std::string> policy_;
  std::optional<std::string> json_;
  std::optional<std::string> markdown_;
  std::optional<std::string> junit_;
};

}  // namespace kerf::cli
