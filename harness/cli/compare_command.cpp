#include "harness/cli/gate_options.hpp"

namespace kerf::cli {
namespace {

struct Options {
  std::string base;
  std::string next;
  GateFlags gate;
};

Side read_side(const std::string& path, std::vector<std::string>& notes) {
  auto files = read_results(path, notes);
  return {std::filesystem::weakly_canonical(path).filename(), std::move(files),
          std::filesystem::is_directory(path)};
}

int run(const Options& options) {
  const GateOptions gate = options.gate.options({options.base, options.next});
  std::vector<std::string> notes;
  const Side base = read_side(options.base, notes);
  const Side next = read_side(options.next, notes);
  options.gate.protect(base);
  options.gate.protect(next);
  Comparison comparison = compare(base, next, gate);
  comparison.notes.insert(comparison.notes.end(), notes.begin(), notes.end());
  return options.gate.finish(comparison);
}

}  // namespace

Action compare_command(CLI::App& command) {
  const auto options = std::make_shared<Options>();
  command.description("Compare two sets of results, and fail if the new one is slower");
  command
      .add_option("base", options->base,
                  "Results of kerf run, Google Benchmark or NVBench: a file or a folder")
      ->required();
  command.add_option("new", options->next, "The same, for the build under test")->required();
  options->gate.declare(command);
  options->gate.declare_junit(command);
  command.footer(
      "Exits with 1 if a case is slower, failed or missing, and with 3 if one is too noisy to "
      "judge.\n\n"
      "Example:\n  kerf compare main.json branch.json --policy kerf-policy.json --markdown "
      "summary.md");
  return [options] { return run(*options); };
}

}  // namespace kerf::cli
