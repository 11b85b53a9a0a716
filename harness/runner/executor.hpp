#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/runner/ledger.hpp"
#include "harness/runner/plan.hpp"
#include "harness/runner/run.hpp"
#include "harness/runner/suite_program.hpp"

namespace kerf {

using Tasks = std::vector<const Task*>;

/// What every pass of a run works with: its cases, its suite, its device and its report.
class Executor {
 public:
  Executor(RunOptions options, Run::Progress progress);

  [[nodiscard]] const RunOptions& options() const { return options_; }
  [[nodiscard]] Ledger& ledger() { return ledger_; }

  /// The files that this run reads or starts, and what may be such.
  [[nodiscard]] std::vector<std::filesystem::path> inputs() const;
  /// The cases among `only` that are still sound.
  [[nodiscard]] Tasks select(const Run::Only& only) const;
  /// A plan for this run's device, with no cases.
  [[nodiscard]] protocol::Plan new_plan(protocol::Pass pass) const;
  void announce(const std::string& id);

  /// Runs those of `tasks` that belong to the suite.
  void run_suite(protocol::Plan plan, const Tasks& tasks,
                 const std::map<std::string, std::string>& environment,
                 const std::function<void(const protocol::Outcome&)>& on_outcome);
  /// Calls `run` for each of `tasks` that is a whole program.
  void run_commands(const Tasks& tasks, const std::function<void(const Task&)>& run);

  /// What a whole program needs in its environment to use this run's device.
  [[nodiscard]] std::map<std::string, std::string> program_environment() const;
  /// Whether something else uses the GPU, while none of this run's processes does.
  [[nodiscard]] std::optional<Conditions> idle_conditions() const;

  /// Finds out what this machine is, unless a suite has said so. Throws InputError.
  void meet_machine();

 private:
  const SuiteProgram& suite();
  void take(const protocol::Ready& ready);
  void refuse(const std::vector<protocol::Refusal>& refusals) const;

  RunOptions options_;
  Run::Progress progress_;
  std::optional<SuiteProgram> suite_;
  std::vector<Task> tasks_;
  Ledger ledger_;
  std::optional<protocol::GpuAddress> gpu_;
  bool met_machine_ = false;
  bool sizes_checked_ = false;
};

}  // namespace kerf
