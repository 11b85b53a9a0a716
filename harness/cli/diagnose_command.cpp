#include <memory>

#include "harness/analysis/diagnose.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/read_traces.hpp"
#include "reports/diagnosis_text.hpp"
#include "reports/files.hpp"
#include "reports/report_file.hpp"

namespace kerf::cli {
namespace {

struct Arguments {
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path json;
  DiagnoseOptions options;
};

int run(const Arguments& arguments) {
  const auto traces = read_traces(arguments.inputs, arguments.json);
  const Diagnosis diagnosis = diagnose(traces, arguments.options);
  if (!arguments.json.empty()) write_report(arguments.json, diagnosis);
  if (!is_standard_output(arguments.json)) write_file("-", to_text(diagnosis));
  return kFine;
}

}  // namespace

Action diagnose_command(CLI::App& command) {
  command.description(
      "Say why the GPU was idle in a trace, and what removing each cause would save");
  command.footer("Example: kerf diagnose trace.json.gz --range train_step");
  const auto arguments = std::make_shared<Arguments>();
  command
      .add_option("TRACE", arguments->inputs,
                  "kerf, Kineto or Nsight Systems traces, or folders of them")
      ->required();
  command
      .add_option("--range", arguments->options.range,
                  "Only this NVTX range, and the work launched in it")
      ->type_name("NAME");
  command
      .add_option("--parent-kernel", arguments->options.parent_kernels,
                  "Part of the name of a kernel that launches others from the device")
      ->type_name("NAME")
      ->allow_extra_args(false);
  command
      .add_option("--json", arguments->json, "Writes the diagnosis as JSON; - is standard output")
      ->type_name("FILE");
  return [arguments] { return run(*arguments); };
}

}  // namespace kerf::cli
