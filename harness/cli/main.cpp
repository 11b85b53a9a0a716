#include <fmt/core.h>

#include <map>

#include "harness/cli/commands.hpp"
#include "reports/report_file.hpp"

namespace kerf::cli {
namespace {

int dispatch(int argc, char** argv) {
  CLI::App app("Times GPU work, says where the rest of the time went, and fails a slower build.",
               "kerf");
  app.set_version_flag("--version", "kerf " + std::string(kerf_version()));
  app.require_subcommand(0, 1);
  const std::vector<std::pair<const char*, Action (*)(CLI::App&)>> commands = {
      {"run", run_command},         {"profile", profile_command}, {"diagnose", diagnose_command},
      {"compare", compare_command}, {"ab", ab_command},           {"history", history_command},
      {"table", table_command},     {"html", html_command},       {"export", export_command},
      {"merge", merge_command},     {"list", list_command},       {"doctor", doctor_command}};
  std::map<const CLI::App*, Action> actions;
  for (const auto& [name, declare] : commands) {
    if (declare == nullptr) continue;
    CLI::App* command = app.add_subcommand(name);
    actions[command] = declare(*command);
  }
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
    return kerf::cli::dispatch(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return kerf::cli::kBadInput;
  }
}
