#include <memory>

#include "harness/analysis/diagnose.hpp"
#include "harness/cli/commands.hpp"
#include "harness/trace/import/read_trace.hpp"
#include "reports/diagnosis_text.hpp"
#include "reports/error.hpp"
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
  std::vector<Trace> traces;
  for (const auto& path : find_traces(arguments.inputs)) {
    if (std::error_code absent; std::filesystem::equivalent(path, arguments.json, absent)) {
      throw InputError(path.string() + ": --json would overwrite this trace");
    }
    traces.push_back(read_trace(path));
    // A folder may also hold the traces of launchers and helpers, which use no GPU.
    if (std::ranges::find(arguments.inputs, path) != arguments.inputs.end()) {
      require_gpu_work(traces.back());
    }
  }
  const Diagnosis diagnosis = diagnose(traces, arguments.options);
  if (!arguments.json.empty()) write_report(arguments.json, diagnosis);
  if (arguments.json != "-") write_file("-", to_text(diagnosis));
  return kFine;
}

}  // namespace

Action diagnose_command(CLI::App& command) {
  command.description(
      "Says why the GPU was idle in a trace, and what removing each cause would save");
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
