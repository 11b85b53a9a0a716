#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "harness/cli/commands.hpp"
#include "harness/runner/whole_run.hpp"
#include "reports/files.hpp"
#include "reports/format.hpp"
#include "reports/report_file.hpp"
#include "reports/run_text.hpp"

namespace kerf::cli {
namespace {

/// One line that a terminal redraws for each case; elsewhere, a line for each pass.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (terminal_) std::fputs("\r\033[K", stderr);
  }

  void show(const std::string& stage, const std::string& id) {
    cases_ = stage == stage_ ? cases_ + 1 : 1;
    stage_ = stage;
    if (terminal_) {
      fmt::print(stderr, "\r\033[K{}",
                 shorten(fmt::format("{}, case {}: {}", stage, cases_, printable(id)), 79));
    } else if (cases_ == 1) {
      fmt::print(stderr, "{}\n", stage);
    }
  }

 private:
  bool terminal_ = isatty(STDERR_FILENO) != 0;
  std::string stage_;
  int cases_ = 0;
};

int run(const WholeRunOptions& options) {
  std::optional<ProgressLine> progress(std::in_place);
  WholeRun whole(
      options, [&](const std::string& stage, const std::string& id) { progress->show(stage, id); });
  try {
    whole.measure();
  } catch (...) {
    progress.reset();
    if (whole.has_results()) {
      fmt::print(stderr, "What finished is in {0}; to go on, add --resume {0}\n",
                 whole.path().string());
    }
    throw;
  }
  progress.reset();
  const auto& report = whole.report();
  if (options.json && is_standard_output(*options.json)) {
    fmt::print(stderr, "{}", to_text(report));
  } else {
    write_file("-", to_text(report));
  }
  fmt::print(stderr, "\nReport: {}\n", whole.path().string());
  if (options.json && is_stream(*options.json)) write_report(*options.json, report);
  return std::ranges::count(report.cases, Status::failed, &CaseResult::status) > 0 ? kFailed
                                                                                   : kFine;
}

}  // namespace

Action run_command(CLI::App& command, const Program& program) {
  const auto options = std::make_shared<WholeRunOptions>();
  auto& cases = options->run;
  command.description("Check, time and profile each case of a config, a suite or a program");
  command.add_option("config", cases.config,
                     "A config file, or a built-in one: quick (the default), original, large");
  command.add_option("--suite", cases.suite, "An executable linked to kerf::bench")
      ->type_name("EXE");
  command.add_option("--filter", cases.filter, "Only the cases whose id holds a match")
      ->type_name("REGEX");
  command.add_option("--param", cases.params, "In place of that parameter's values")
      ->type_name("NAME=V,V")
      ->allow_extra_args(false);
  command.add_option("--device", cases.device, "The GPU to use, or the CPU cases alone")
      ->type_name("cpu|N");
  command.add_option("--processes", options->processes, "How many processes time each case")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  command
      .add_option("--max-time", cases.max_time_s,
                  "Seconds for which one process samples a case, at most")
      ->check(CLI::Range(0.001, 86400.0))
      ->capture_default_str();
  command.add_option("--timeout", cases.timeout_s, "Seconds after which a case has hung")
      ->check(CLI::Range(0.001, 1e7))
      ->capture_default_str();
  command.add_flag("!--no-trace", options->trace, "Check and time only");
  command.add_flag("!--no-counters", options->counters, "Leave out the hardware counters");
  command
      .add_option("--shard", options->shard,
                  "Run one part of the cases; with no value, by Slurm's or MPI's variables")
      ->type_name("I/N")
      ->expected(0, 1)
      ->default_str("auto");
  command.add_option("--resume", options->resume, "Finish the run that this report began")
      ->type_name("REPORT");
  command.add_option("--commit", cases.commit, "The commit to record, in place of the checkout's");
  command.add_option("--json", options->json, "Save the report here; - prints it as well")
      ->type_name("FILE");
  command.footer(
      "Examples:\n"
      "  kerf run large --filter weno/tuned\n"
      "  kerf run --suite build/my_kernels --param n=2^20,2^26\n"
      "  kerf run -- ./solver input.nml");
  cases.command = program;
  return [options] { return run(*options); };
}

}  // namespace kerf::cli
