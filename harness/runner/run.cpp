#include "harness/runner/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "harness/runner/answer_pairs.hpp"
#include "harness/runner/ceilings.hpp"
#include "harness/runner/executor.hpp"
#include "harness/runner/profiling.hpp"
#include "reports/files.hpp"
#include "reports/format.hpp"
#include "reports/interval.hpp"
#include "reports/temporary_folder.hpp"

namespace kerf {
namespace {

using protocol::Outcome;
using protocol::Pass;

Answer take_answer(const protocol::AnswerFile& file) {
  Answer answer{.values = decode_raw(read_file(file.path, kAnswerLimitBytes), RawType::float64),
                .of_values = file.of_values,
                .note = file.note};
  std::filesystem::remove(file.path);
  return answer;
}

/// A program's run is one sample, so until there are more its interval is that of the assumed
/// drift.
Timing lone_sample(double time_ns) {
  const double factor = std::exp(1.96 * kAssumedDrift);
  return {.median = time_ns,
          .low = time_ns / factor,
          .high = time_ns * factor,
          .samples = 1,
          .process_medians = {time_ns}};
}

/// The outcome that `run` fills in, or its failure.
template <class RunProgram>
Outcome outcome_of(const Task& task, RunProgram run) {
  try {
    Outcome outcome{.id = task.planned.id};
    run(outcome);
    return outcome;
  } catch (const CommandFailed& error) {
    return {task.planned.id, Status::failed, error.what()};
  }
}

}  // namespace

class Run::State : public Executor {
 public:
  using Executor::Executor;
  // Seeded by default, so that two runs try the same orders.
  std::mt19937 random;
};

Run::Run(const RunOptions& options, Progress progress)
    : state_(std::make_unique<State>(options, std::move(progress))) {}

Run::~Run() = default;

void Run::check(const Only& only) {
  auto& ledger = state_->ledger();
  const auto tasks = state_->select(only);
  AnswerPairs answers(tasks, ledger);
  const TemporaryFolder folder;
  auto plan = state_->new_plan(Pass::check);
  plan.answer_folder = folder.path();
  state_->run_suite(plan, tasks, {}, [&](const Outcome& outcome) {
    ledger.record(outcome);
    answers.report(outcome.id,
                   outcome.answer ? std::optional(take_answer(*outcome.answer)) : std::nullopt);
  });
  // This run also warms a program up: its files, and its caches of compiled kernels.
  state_->run_commands(tasks, [&](const Task& task) {
    std::optional<Answer> answer;
    ledger.record(outcome_of(task, [&](Outcome&) {
      answer =
          run_for_answer(*task.command, state_->program_environment(), state_->options().timeout_s);
    }));
    answers.report(task.planned.id, std::move(answer));
  });
}

void Run::time(const Only& only) {
  auto& ledger = state_->ledger();
  auto tasks = state_->select(only);
  // What one case leaves behind for the next then shows as spread, and not as a bias.
  std::ranges::shuffle(tasks, state_->random);
  state_->run_suite(state_->new_plan(Pass::time), tasks, {},
                    [&](const Outcome& outcome) { ledger.record(outcome); });
  state_->run_commands(tasks, [&](const Task& task) {
    const auto& command = *task.command;
    const auto environment = state_->program_environment();
    const double timeout_s = state_->options().timeout_s;
    ledger.record(outcome_of(task, [&](Outcome& outcome) {
      outcome.conditions = state_->idle_conditions();
      outcome.time_ns =
          lone_sample(command.range ? time_range(command, environment, timeout_s)
                                    : run_command(command, environment, timeout_s).time_ns);
    }));
  });
  ledger.update_shares();
}

void Run::trace(const Only& only) {
  profile_pass(*state_, state_->select(only), CaptureMode::trace);
}

void Run::count(const Only& only) {
  profile_pass(*state_, state_->select(only), CaptureMode::counters);
}

void Run::measure_ceilings() {
  auto& ledger = state_->ledger();
  const auto used_gpu = [](const CaseResult& result) {
    return result.processor != Processor::cpu && result.time_ns;
  };
  if (report().ceilings || !report().machine.gpu || std::ranges::none_of(report().cases, used_gpu))
    return;
  try {
    ledger.report().ceilings = kerf::measure_ceilings(
        SuiteProgram(std::nullopt, state_->options().timeout_s), state_->new_plan(Pass::time),
        [&](const std::string& id) { state_->announce(id); });
    ledger.update_shares();
  } catch (const InputError& error) {
    ledger.note(std::string("The device's ceilings could not be measured: ") + error.what());
  }
}

void Run::resume(const RunReport& earlier, const std::string& name) {
  auto& ledger = state_->ledger();
  const auto place = [](const RunReport& report) {
    return report.shard ? std::pair(report.shard->index, report.shard->count) : std::pair(0, 0);
  };
  if (place(earlier) != place(report()))
    throw InputError(name + ": it was run with another --shard");
  if (earlier.plan_digest != report().plan_digest) {
    throw InputError(name +
                     ": it is of other cases, or another build, than this run\n  hint: repeat the "
                     "command that began it");
  }
  state_->meet_machine();
  if (earlier.machine.gpu && !report().machine.gpu) {
    throw InputError(fmt::format("{}: it was measured on {}, and there is no GPU here", name,
                                 printable(earlier.machine.gpu->name)));
  }
  require_same_setting(earlier, name, report(), "this run");
  ledger.report().created = earlier.created;
  ledger.report().ceilings = earlier.ceilings;
  ledger.report().notes = earlier.notes;
  for (const auto& trace : earlier.traces)
    ledger.add_trace(std::filesystem::path(name).parent_path() / trace);
  for (const auto& result : earlier.cases) {
    if (result.skip_cause != SkipCause::no_gpu && ledger.has(result.id)) ledger.adopt(result);
  }
}

void Run::save_to(const std::filesystem::path& path) {
  refuse_to_overwrite(path, state_->inputs());
  state_->ledger().save_to(path);
}

bool Run::has_results() const { return state_->ledger().has_results(); }

void Run::save(bool complete) {
  state_->ledger().report().complete = complete;
  state_->ledger().save();
}

const RunReport& Run::report() const { return state_->ledger().report(); }

}  // namespace kerf
