#include "harness/runner/profiling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "harness/analysis/case_profile.hpp"
#include "harness/profile/injection.hpp"
#include "harness/trace/trace_file.hpp"
#include "reports/temporary_folder.hpp"

namespace kerf {
namespace {

namespace fs = std::filesystem;

/// One pass under the capture library.
class Profiler {
 public:
  Profiler(Executor& executor, CaptureMode mode)
      : executor_(executor),
        ledger_(executor.ledger()),
        counting_(mode == CaptureMode::counters),
        capture_{.folder = fs::absolute(executor.options().folder),
                 .prefix = counting_ ? "counters" : "trace",
                 .mode = mode} {}

  void suite_cases(Tasks tasks) {
    std::erase_if(tasks, [](const Task* task) { return task->command.has_value(); });
    if (tasks.empty()) return;
    auto capture = capture_;
    capture.flush_after_ranges = true;
    if (counting_) capture.range = "measured";
    // CUPTI takes some 50 ms to count a launch, and a suite has many kernels.
    capture.launch_limit = 1;
    const auto files = record(capture, [&](const auto& environment) {
      executor_.run_suite(
          executor_.new_plan(counting_ ? protocol::Pass::count : protocol::Pass::trace), tasks,
          environment, [&](const protocol::Outcome& outcome) {
            if (outcome.status == Status::ok) return;
            note_failure(outcome.id, outcome.reason.value_or(""));
            failed_.insert(outcome.id);
          });
    });
    std::erase_if(tasks, [&](const Task* task) { return failed_.contains(task->planned.id); });
    for (const auto& file : files) {
      const auto trace = read(file);
      const SuiteTrace cases(trace);
      std::erase_if(tasks, [&](const Task* task) {
        auto& result = ledger_[task->planned.id];
        return counting_ ? cases.add_counters(result, options_for(*task))
                         : cases.add_profile(result, options_for(*task));
      });
    }
    if (explained_) return;
    for (const auto* task : tasks) note_failure(task->planned.id, "nothing of it was recorded");
  }

  void program(const Task& task) {
    auto capture = capture_;
    capture.sample_host = !counting_;
    const auto files = record(capture, [&](auto environment) {
      environment.merge(executor_.program_environment());
      run_command(*task.command, environment, executor_.options().timeout_s);
    });
    std::vector<Trace> traces;
    traces.reserve(files.size());
    for (const auto& file : files) traces.push_back(read(file));
    auto& result = ledger_[task.planned.id];
    auto options = options_for(task);
    options.range = task.command->range;
    if (counting_) {
      add_program_counters(result, traces, options);
      return;
    }
    const auto may_have_used_gpu = [](const Trace& trace) {
      return !trace.ops.empty() || !trace.problems.empty();
    };
    if (std::ranges::any_of(traces, may_have_used_gpu)) {
      add_program_profile(result, traces, options);
    } else {
      result.processor = Processor::cpu;
    }
  }

  void note_failure(const std::string& what, const std::string& why) {
    ledger_.note(
        fmt::format("{} could not be {}: {}", what, counting_ ? "counted" : "traced", why));
  }

  [[nodiscard]] bool had_problems() const { return explained_; }

 private:
  /// The traces that `run` leaves. The folder may hold others, of an earlier or a parallel run.
  template <class RunUnder>
  std::vector<fs::path> record(CaptureOptions capture, RunUnder run) {
    capture.prefix += fmt::format("-{:06x}", std::random_device{}() & 0xFFFFFF);
    fs::create_directories(capture.folder);
    run(capture_environment(capture));
    return captured_traces(capture);
  }

  Trace read(const fs::path& file) {
    ledger_.add_trace(file);
    auto trace = read_trace_file(file);
    for (const auto& problem : trace.problems) ledger_.note(problem);
    explained_ = explained_ || !trace.problems.empty();
    return trace;
  }

  [[nodiscard]] DiagnoseOptions options_for(const Task& task) const {
    DiagnoseOptions options;
    options.ceilings = ledger_.report().ceilings;
    options.parent_kernels = task.parent_kernels;
    return options;
  }

  Executor& executor_;
  Ledger& ledger_;
  bool counting_;
  CaptureOptions capture_;
  std::set<std::string> failed_;
  bool explained_ = false;
};

}  // namespace

void profile_pass(Executor& executor, Tasks tasks, CaptureMode mode) {
  auto& ledger = executor.ledger();
  std::erase_if(tasks, [&](const Task* task) {
    const auto& result = ledger[task->planned.id];
    const bool has_kernels = result.kernels && !result.kernels->empty();
    return result.processor == Processor::cpu || (mode == CaptureMode::counters && !has_kernels);
  });
  if (tasks.empty()) return;
  if (const auto why = why_no_capture()) return ledger.note(*why);
  Profiler profiler(executor, mode);
  try {
    profiler.suite_cases(tasks);
  } catch (const InputError& error) {
    profiler.note_failure("The suite", error.what());
  }
  executor.run_commands(tasks, [&](const Task& task) {
    try {
      profiler.program(task);
    } catch (const CommandFailed& error) {
      profiler.note_failure(task.planned.id, error.what());
    } catch (const InputError& error) {
      profiler.note_failure(task.planned.id, error.what());
    }
  });
  for (auto& result : ledger.report().cases) {
    if (result.processor != Processor::unknown || !result.kernels) continue;
    const bool busy = result.timeline && result.timeline->busy_ns > 0;
    if (busy || !profiler.had_problems()) result.processor = busy ? Processor::gpu : Processor::cpu;
  }
  ledger.update_shares();
}

double time_range(const Command& command, std::map<std::string, std::string> environment,
                  double timeout_s) {
  if (const auto why = why_no_capture()) throw CommandFailed("cannot time an NVTX range: " + *why);
  const TemporaryFolder folder;
  const CaptureOptions capture{.folder = folder.path(), .mode = CaptureMode::ranges};
  environment.merge(capture_environment(capture));
  const auto run = run_command(command, environment, timeout_s);
  std::vector<Trace> traces;
  for (const auto& file : captured_traces(capture)) traces.push_back(read_trace_file(file));
  const auto duration_ns = range_duration_ns(traces, *command.range);
  if (!duration_ns) {
    throw CommandFailed(fmt::format("the program opened no NVTX range \"{}\"", *command.range),
                        run.output_tail);
  }
  return static_cast<double>(*duration_ns);
}

}  // namespace kerf
