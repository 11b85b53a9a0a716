#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "harness/cli/gate_options.hpp"
#include "harness/gate/ab.hpp"
#include "reports/error.hpp"

namespace kerf::cli {
namespace {

const std::map<std::string, Kind> kKinds{{"suite", Kind::suite},
                                         {"program", Kind::program},
                                         {"gbench", Kind::google_benchmark},
                                         {"nvbench", Kind::nvbench}};

struct Options {
  std::string base;
  std::string next;
  Program program;
  std::string kind;
  AbOptions ab;
  GateFlags gate;
};

/// BASE NEW -- ARGS, or -- BASE ARGS -- NEW ARGS.
void take_commands(const Options& options, AbOptions& ab) {
  const Program& words = options.program;
  const auto dashes = std::ranges::find(words, "--");
  if (!options.next.empty()) {
    ab.base = ab.next = words;
    ab.base.insert(ab.base.begin(), options.base);
    ab.next.insert(ab.next.begin(), options.next);
  } else if (options.base.empty() && dashes != words.end()) {
    ab.base.assign(words.begin(), dashes);
    ab.next.assign(dashes + 1, words.end());
  }
  if (ab.base.empty() || ab.next.empty()) {
    throw InputError(
        "two builds are needed\n"
        "  hint: `kerf ab BASE NEW -- ARGS`, or `kerf ab -- BASE ARGS -- NEW ARGS`");
  }
}

int run(const Options& options) {
  AbOptions ab = options.ab;
  take_commands(options, ab);
  if (!options.kind.empty()) ab.kind = kKinds.at(options.kind);
  ab.alternation.gate =
      options.gate.options({ab.base.front(), ab.next.front(), ab.run.config.value_or("")});
  ab.run.filter = std::exchange(ab.alternation.gate.filter, std::nullopt);
  ab.alternation.progress = [](const std::string& stage) { fmt::print(stderr, "{}\n", stage); };
  return options.gate.finish(run_ab(ab));
}

}  // namespace

Action ab_command(CLI::App& command, const Program& program) {
  const auto options = std::make_shared<Options>(Options{.program = program});
  AbOptions& ab = options->ab;
  command.description("Run two builds in alternation, and fail if the new one is slower");
  command.add_option("base", options->base,
                     "A kerf suite, a Google Benchmark or NVBench executable, any program, or a "
                     "config of commands");
  command.add_option("new", options->next, "The same, for the build under test");
  command.add_option("config", ab.run.config, "The cases that two suites run");
  options->gate.declare(command);
  options->gate.declare_junit(command);
  command
      .add_option("--budget", ab.alternation.budget_s,
                  "Seconds of timing; by default, three times the first five rounds, or 10")
      ->check(CLI::Range(0.001, 1e7));
  command.add_option("--param", ab.run.params, "In place of that parameter's values")
      ->type_name("NAME=V,V")
      ->allow_extra_args(false);
  command.add_option("--device", ab.run.device, "The GPU to use, or the CPU cases alone")
      ->type_name("cpu|N");
  command
      .add_option("--max-time", ab.run.max_time_s,
                  "Seconds for which one process samples a case, at most")
      ->check(CLI::Range(0.001, 86400.0))
      ->capture_default_str();
  command
      .add_option("--timeout", ab.run.timeout_s,
                  "Seconds after which a case, or another tool's process, has hung")
      ->check(CLI::Range(0.001, 1e7))
      ->capture_default_str();
  command.add_option("--kind", options->kind, "What the executables are, if kerf cannot tell")
      ->check(CLI::IsMember(kKinds));
  command.add_flag("--allow-shared-library", ab.allow_shared_library,
                   "Go on although one side loads a library of the other's");
  command.add_option("--save", ab.save, "Keep each side's results and traces in this new folder")
      ->type_name("DIR");
  command.footer(
      "Exits with 1 if a case is slower, failed or missing, and with 3 if one is too noisy to "
      "judge.\n\n"
      "Examples:\n"
      "  kerf ab main/build/kernels build/kernels --filter axpy\n"
      "  kerf ab old/gbench new/gbench -- --benchmark_min_time=0.1\n"
      "  kerf ab -- python3 old.py -- python3 new.py");
  return [options] { return run(*options); };
}

}  // namespace kerf::cli
