#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <map>

#include "harness/cli/commands.hpp"
#include "harness/runner/child.hpp"
#include "reports/error.hpp"
#include "reports/report_file.hpp"

namespace kerf::cli {
namespace {

int dispatch(int argc, char** argv) {
  CLI::App app("Times GPU work, says where the rest of the time went, and fails a slower build.",
               "kerf");
  app.set_version_flag("--version", "kerf " + std::string(kerf_version()));
  app.require_subcommand(0, 1);
  auto** const dashes = std::find(argv, argv + argc, std::string_view("--"));
  const Program program(std::min(dashes + 1, argv + argc), argv + argc);
  std::map<const CLI::App*, Action> actions;
  const auto add = [&](const char* name, auto* declare) {
    CLI::App* command = app.add_subcommand(name);
    if constexpr (std::is_invocable_v<decltype(declare), CLI::App&>) {
      actions[command] = declare(*command);
    } else {
      actions[command] = declare(*command, program);
      if (argc > 1 && argv[1] == std::string_view(name)) argc = static_cast<int>(dashes - argv);
    }
  };
  add("run", run_command);
  add("profile", profile_command);
  add("diagnose", diagnose_command);
  add("compare", compare_command);
  add("ab", ab_command);
  add("history", history_command);
  add("table", table_command);
  add("html", html_command);
  add("export", export_command);
  add("merge", merge_command);
  add("list", list_command);
  add("doctor", doctor_command);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kFine : kBadInput;
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return kBadInput;
  }
  return actions.at(app.get_subcommands().front())();
}

}  // namespace
}  // namespace kerf::cli

int main(int argc, char** argv) {
  try {
    const int status = kerf::cli::dispatch(argc, argv);
    if (std::fflush(stdout) != 0) throw kerf::InputError("cannot write to standard output");
    return status;
  } catch (const kerf::Interrupted& interruption) {
    // Ending by the signal tells a calling shell to stop too.
    std::raise(interruption.signal());
    return 128 + interruption.signal();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return kerf::cli::kBadInput;
  }
}
