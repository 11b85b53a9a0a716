#include <cmath>
#include <memory>

#include "harness/cli/commands.hpp"
#include "harness/profile/profile.hpp"
#include "reports/error.hpp"

namespace kerf::cli {
namespace {

void add_seconds(CLI::App& command, const std::string& name, std::int64_t& time_ns,
                 const std::string& description) {
  const auto store = [&time_ns, name](double seconds) {
    if (std::isnan(seconds) || seconds < 1e-9 || seconds > 1e9) {
      throw CLI::ValidationError(name, "give a number of seconds above 0");
    }
    time_ns = std::llround(seconds * 1e9);
  };
  command.add_option_function<double>(name, store, description)->type_name("SECONDS");
}

}  // namespace

Action profile_command(CLI::App& command, const Program& program) {
  command.description("Run an unmodified program once, and say why the GPU was idle");
  command.footer("The program follows `--`.\nExample: kerf profile -- python train.py");
  const auto options = std::make_shared<ProfileOptions>();
  CaptureOptions& capture = options->capture;
  command.add_option("--trace", capture.folder, "The folder for the traces and the report")
      ->type_name("DIR");
  command
      .add_option("--json", options->json, "Also writes the diagnosis here; - is standard output")
      ->type_name("FILE");
  command.add_option("--range", capture.range, "Records only while this NVTX range is open")
      ->type_name("NAME");
  add_seconds(command, "--delay", capture.delay_ns, "Starts to record this long after CUDA starts");
  add_seconds(command, "--duration", capture.duration_ns,
              "Records for this long; the program runs on");
  command.add_flag("--profiler-api", capture.profiler_api,
                   "Records only between cudaProfilerStart and cudaProfilerStop");
  capture.sample_host = true;
  command.add_flag_callback(
      "--no-samples", [&capture] { capture.sample_host = false; },
      "Does not sample what the host is doing");
  auto* counters =
      command.add_flag("--counters")->description("Reads hardware counters in place of tracing");
  command.add_option("--kernel", capture.kernel_filter, "Counts only kernels whose names match")
      ->type_name("REGEX")
      ->needs(counters);
  command
      .add_option("--launches", capture.launch_limit, "Counts this many launches of each kernel")
      ->type_name("N")
      ->capture_default_str()
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->needs(counters);
  command
      .add_flag_callback(
          "--no-replay", [&capture] { capture.replay = false; },
          "Runs each counted kernel once, and counts no flops")
      ->needs(counters);
  command.allow_extras();
  return [=, &command, &program] {
    const auto extras = command.remaining();
    if (program.empty() || !extras.empty()) {
      throw InputError(
          (extras.empty() ? "no program to profile" : "unknown argument " + extras.front()) +
          "\n  hint: the program follows `--`, as in `kerf profile -- ./app ARGUMENTS`");
    }
    options->program = program;
    options->capture.mode = *counters ? CaptureMode::counters : CaptureMode::trace;
    return end_like(profile(*options));
  };
}

}  // namespace kerf::cli
