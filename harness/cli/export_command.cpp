#include <memory>

#include "harness/cli/commands.hpp"
#include "harness/cli/read_traces.hpp"
#include "harness/export/perfetto.hpp"
#include "reports/files.hpp"

namespace kerf::cli {

Action export_command(CLI::App& command) {
  struct Arguments {
    std::vector<std::filesystem::path> inputs;
    std::filesystem::path output;
    DiagnoseOptions options;
  };
  const auto arguments = std::make_shared<Arguments>();
  command.description("Write a trace for Perfetto, with its gaps labelled by cause");
  command.footer("Example: kerf export report.sqlite -o trace.json");
  command.add_option("TRACE", arguments->inputs, "Traces, or folders of them")->required();
  command.add_option("-o,--output", arguments->output, "Chrome trace JSON; - is standard output")
      ->type_name("FILE")
      ->required();
  command.add_option("--range", arguments->options.range, "Only the time that this range spans")
      ->type_name("NAME");
  return [arguments] {
    const auto traces = read_traces(arguments->inputs, arguments->output);
    write_file(arguments->output,
               [&](std::ostream& out) { write_perfetto(out, traces, arguments->options); });
    return kFine;
  };
}

}  // namespace kerf::cli
