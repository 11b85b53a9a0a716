#include "harness/cli/gate_options.hpp"
#include "harness/gate/history.hpp"

namespace kerf::cli {
namespace {

struct Options {
  std::string folder;
  bool by_name = false;
  GateFlags gate;
};

int run(const Options& options) {
  const GateOptions gate = options.gate.options({});
  std::vector<std::string> notes;
  const auto commits = read_commits(options.folder, options.by_name, notes);
  for (const Side& commit : commits) options.gate.protect(commit);
  History history = find_history(commits, gate);
  history.notes.insert(history.notes.end(), notes.begin(), notes.end());
  return options.gate.finish(history);
}

}  // namespace

Action history_command(CLI::App& command) {
  const auto options = std::make_shared<Options>();
  command.description("Find where each case changed over successive commits");
  command
      .add_option("folder", options->folder,
                  "Holds a result file, or a folder of them, for each commit")
      ->required();
  command.add_flag("--by-name", options->by_name,
                   "Order the commits by their files' names, not by date");
  options->gate.declare(command);
  command.footer(
      "Exits with 1 if a case ends slower than it began, or has failed or vanished.\n\n"
      "Example:\n  kerf history nightly/ --filter weno");
  return [options] { return run(*options); };
}

}  // namespace kerf::cli
