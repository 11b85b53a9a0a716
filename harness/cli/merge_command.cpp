#include <fmt/format.h>

#include <algorithm>

#include "harness/cli/commands.hpp"
#include "harness/runner/shard.hpp"
#include "reports/files.hpp"
#include "reports/report_file.hpp"

namespace kerf::cli {
namespace {

struct Options {
  std::vector<std::filesystem::path> shards;
  std::filesystem::path target;
};

int merge(const Options& options) {
  refuse_to_overwrite(options.target, options.shards);
  const auto report = merge_shards(options.shards, options.target);
  write_report(options.target, report);
  const auto failed = std::ranges::count(report.cases, Status::failed, &CaseResult::status);
  fmt::print(stderr, "Merged {} cases from {} shards; {} failed.\n", report.cases.size(),
             options.shards.size(), failed);
  return failed > 0 ? kFailed : kFine;
}

}  // namespace

Action merge_command(CLI::App& command) {
  const auto options = std::make_shared<Options>();
  command.description("Join the shards of one run into one report");
  command.add_option("reports", options->shards, "One from each `kerf run --shard`")->required();
  command.add_option("-o,--output,--json", options->target, "The merged report; - prints it")
      ->type_name("FILE")
      ->required();
  command.footer("Example:\n  kerf merge run-*-of-4.json -o run.json");
  return [options] { return merge(*options); };
}

}  // namespace kerf::cli
