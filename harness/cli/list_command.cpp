#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/cli/commands.hpp"
#include "harness/protocol/sweep.hpp"
#include "harness/runner/plan.hpp"
#include "harness/runner/suite_program.hpp"
#include "reports/format.hpp"

namespace kerf::cli {
namespace {

std::string entry(const std::string& name, const std::string& text) {
  return beside("    " + name, text, 20);
}

std::string describe(const protocol::ParamSpec& param) {
  std::vector<std::string> facts;
  if (!param.choices.empty()) facts.push_back(fmt::format("{}", fmt::join(param.choices, ", ")));
  std::vector<std::string> defaults;
  defaults.reserve(param.defaults.size());
  for (const auto& value : param.defaults) defaults.push_back(to_string(value));
  facts.push_back(defaults.empty() ? "derived if left out"
                                   : fmt::format("default {}", fmt::join(defaults, ", ")));
  return fmt::format("{} ({})", param.summary, fmt::join(facts, "; "));
}

std::string describe(const protocol::WorkloadSpec& workload) {
  auto text =
      wrap(workload.summary.empty() ? workload.name : workload.name + ": " + workload.summary, 0);
  if (workload.variants.empty() || workload.variants.front().name.empty()) return text;
  text += "  variants\n";
  for (const auto& variant : workload.variants) {
    text += entry(variant.name,
                  fmt::format("{} ({})", variant.summary, fmt::join(variant.precisions, ", ")));
  }
  text += "  parameters\n";
  for (const auto& param : workload.params) text += entry(param.name, describe(param));
  return text + entry(protocol::cache_param().name, describe(protocol::cache_param())) + '\n';
}

struct Options {
  std::optional<std::string> workload;
  std::optional<std::filesystem::path> suite;
};

int list(const Options& options) {
  const SuiteProgram suite(options.suite, RunOptions{}.timeout_s);
  if (options.workload) {
    fmt::print("{}", describe(protocol::find_workload(suite.spec(), *options.workload)));
    return kFine;
  }
  for (const auto& workload : suite.spec().workloads) fmt::print("{}", describe(workload));
  if (!options.suite)
    fmt::print("Built-in configs: {}\n", fmt::join(built_in_config_names(), ", "));
  return kFine;
}

}  // namespace

Action list_command(CLI::App& command) {
  const auto options = std::make_shared<Options>();
  command.description("List the workloads, with their variants and parameters");
  command.add_option("workload", options->workload, "Only this one");
  command.add_option("--suite", options->suite, "An executable linked to kerf::bench")
      ->type_name("EXE");
  command.footer("Example:\n  kerf list weno");
  return [options] { return list(*options); };
}

}  // namespace kerf::cli
