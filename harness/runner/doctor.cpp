#include "harness/runner/doctor.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/runner/run.hpp"
#include "harness/runner/suite_program.hpp"
#include "harness/trace/trace_file.hpp"
#include "reports/files.hpp"
#include "reports/temporary_folder.hpp"

namespace kerf {
namespace {

Checkup driver(const Machine& machine) {
  if (machine.driver) return {"driver", Fitness::ok, *machine.driver};
  return {
      "driver", Fitness::limited, "no NVIDIA driver is loaded",
      "diagnose, compare, table, html and the cpu variants work without one. For the rest, install "
      "the "
      "driver; give a container the GPU (docker run --gpus all); on a cluster, run on a GPU node."};
}

Checkup toolkit(const Machine& machine) {
  if (machine.cuda) return {"toolkit", Fitness::ok, "built with CUDA " + *machine.cuda};
  return {"toolkit", machine.driver ? Fitness::broken : Fitness::limited,
          "this is a CPU-only build",
          "Run scripts/run on a machine with a GPU: it fetches a toolkit if there is none."};
}

Checkup gpu(const Trial& trial) {
  const auto* rebuild =
      "Build on this machine with scripts/run in a new build folder, which picks a toolkit and an "
      "architecture that suit it.";
  if (trial.ready.no_gpu) {
    return {"GPU", Fitness::broken, *trial.ready.no_gpu,
            fmt::format("Check CUDA_VISIBLE_DEVICES and nvidia-smi. {}", rebuild)};
  }
  const auto& found = *trial.ready.machine.gpu;
  const auto name = fmt::format("{}, compute capability {}", found.name,
                                found.compute_capability.value_or("unknown"));
  if (trial.result->status == Status::ok) return {"GPU", Fitness::ok, name};
  return {"GPU", Fitness::broken,
          fmt::format("{}: a test kernel failed: {}", name, trial.result->reason.value_or("")),
          rebuild};
}

Checkup tracing(const Trial& trial) {
  const auto version = trial.cupti ? "CUPTI " + *trial.cupti : "CUPTI";
  if (trial.result->kernels && !trial.result->kernels->empty())
    return {"tracing", Fitness::ok, version + " records kernels"};
  return {
      "tracing", Fitness::broken,
      fmt::format("{} recorded no kernel. {}", version, fmt::join(trial.trace_problems, " ")),
      "Run outside other profilers and debuggers, with a driver at least as new as the toolkit."};
}

Checkup counters(const Trial& trial) {
  const auto& kernels = trial.result->kernels;
  if (kernels && !kernels->empty() && kernels->front().occupancy.achieved)
    return {"counters", Fitness::ok, "permitted"};
  return {"counters", Fitness::limited,
          trial.counter_problems.empty()
              ? "not tried, since tracing failed"
              : fmt::format("{}", fmt::join(trial.counter_problems, " "))};
}

Checkup other_users(const Conditions& conditions) {
  if (!conditions.shared)
    return {"other users", Fitness::limited, "NVML does not say", "Look at nvidia-smi."};
  if (!*conditions.shared) return {"other users", Fitness::ok, "none"};
  return {"other users", Fitness::limited,
          "another process uses this GPU, so a gate would call its times inconclusive",
          "nvidia-smi names it. Wait for it, or choose another GPU with --device."};
}

Checkup throttling(const Conditions& conditions, const Gpu& gpu) {
  if (!conditions.min_sm_clock_mhz)
    return {"throttling", Fitness::limited, "NVML does not say",
            "Look at nvidia-smi -q -d PERFORMANCE."};
  const auto clock = fmt::format("{} of {} MHz under load", *conditions.min_sm_clock_mhz,
                                 gpu.max_sm_clock_mhz.value_or(0));
  if (conditions.throttling.empty()) return {"throttling", Fitness::ok, "none; " + clock};
  return {"throttling", Fitness::limited,
          fmt::format("{}; {}", fmt::join(conditions.throttling, ", "), clock),
          "Check the cooling and the power limit. For steady times, root can hold a lower clock "
          "with nvidia-smi -lgc."};
}

}  // namespace

Trial try_machine(int device) {
  const TemporaryFolder folder;
  const RunOptions options{.suite = installed_file("bin/kerf-workloads"),
                           .filter = "^rk4/tuned/fp32",
                           .device = std::to_string(device),
                           .timeout_s = 60,
                           .folder = folder.path()};
  Trial trial{.ready = SuiteProgram(std::nullopt, options.timeout_s).probe(device)};
  if (trial.ready.no_gpu) return trial;
  Run run(options);
  const auto& notes = run.report().notes;
  run.check();
  run.time();
  run.trace();
  trial.trace_problems = notes;
  for (const auto& file : std::filesystem::directory_iterator(folder.path())) {
    trial.cupti = read_trace_file(file).cupti;
  }
  run.count();
  trial.counter_problems.assign(notes.begin() + std::ssize(trial.trace_problems), notes.end());
  trial.result = run.report().cases.front();
  return trial;
}

std::vector<Checkup> judge(const Trial& trial) {
  const auto& machine = trial.ready.machine;
  std::vector checkups = {driver(machine), toolkit(machine)};
  if (!machine.driver && !machine.gpu) return checkups;
  if (!machine.cuda) return checkups;
  checkups.push_back(gpu(trial));
  if (checkups.back().fitness == Fitness::broken) return checkups;
  const auto conditions = trial.result->conditions.value_or(Conditions{});
  checkups.insert(checkups.end(), {tracing(trial), counters(trial), other_users(conditions),
                                   throttling(conditions, *machine.gpu)});
  return checkups;
}

}  // namespace kerf
