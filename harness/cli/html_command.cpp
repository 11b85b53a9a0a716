#include <fmt/format.h>

#include <memory>

#include "harness/cli/commands.hpp"
#include "harness/cli/read_traces.hpp"
#include "harness/cli/report_of.hpp"
#include "harness/export/page_builder.hpp"
#include "reports/error.hpp"
#include "reports/files.hpp"

namespace kerf::cli {
namespace {

namespace fs = std::filesystem;

struct Arguments {
  std::vector<fs::path> inputs;
  fs::path output;
  DiagnoseOptions options;
};

int run(const Arguments& arguments) {
  std::vector<fs::path> reports;
  std::vector<fs::path> traces;
  for (const auto& input : arguments.inputs) {
    const fs::path report = report_of(input);
    // A pipe can be read only once, so it cannot be looked into.
    const bool is_report = fs::is_regular_file(report) && !looks_like_trace(report);
    is_report ? reports.push_back(report) : traces.push_back(input);
  }
  if (arguments.options.range && traces.empty()) {
    throw InputError(
        "--range narrows traces, and only reports were given\n"
        "  hint: give the files that a report's \"traces\" names");
  }
  refuse_to_overwrite(arguments.output, reports);

  PageBuilder builder(arguments.options);
  for (const auto& report : reports) builder.add_report(report);
  refuse_to_overwrite(arguments.output, builder.traces_read());
  if (!traces.empty()) builder.add_traces(read_traces(traces, arguments.output));
  const auto title = fmt::format("kerf: {}", arguments.inputs.front().filename().string());
  write_file(arguments.output, [&](std::ostream& out) { std::move(builder).write(out, title); });
  return kFine;
}

}  // namespace

Action html_command(CLI::App& command) {
  const auto arguments = std::make_shared<Arguments>();
  command.description("Write one self-contained page from reports or traces");
  command.footer("Example: kerf html run.json trace.json.gz -o page.html");
  command
      .add_option("FILE", arguments->inputs, "Reports of any kind, traces, or folders of traces")
      ->required();
  command.add_option("-o,--output", arguments->output, "The page; - is standard output")
      ->type_name("PAGE")
      ->required();
  command.add_option("--range", arguments->options.range, "Of traces, only this range")
      ->type_name("NAME");
  return [arguments] { return run(*arguments); };
}

}  // namespace kerf::cli
