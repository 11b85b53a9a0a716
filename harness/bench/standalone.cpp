// A suite that is started by hand: a Google Benchmark executable, with a few flags more.

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "harness/bench/suite.hpp"
#include "harness/protocol/sweep.hpp"

namespace kerf {
namespace {

using protocol::Pass;

class Standalone {
 public:
  explicit Standalone(Suite& suite) : suite_(suite), spec_(suite.describe()) {}

  int run_all(int argc, char** argv) {
    benchmark::Initialize(&argc, argv, print_help);
    CLI::App app;
    std::vector<std::string> assignments;
    std::string device = "0";
    app.add_option("--param", assignments);
    app.add_option("--device", device);
    app.add_option("--max-time", plan_.max_time_s)->check(CLI::PositiveNumber);
    app.add_flag("--once", once_);
    app.parse(argc, argv);

    plan_.device = protocol::parse_device(device);
    // With no config to name them, a filter is how workloads that run on request are asked for.
    for (auto& workload : spec_.workloads)
      workload.by_default |= !benchmark::GetBenchmarkFilter().empty();
    auto sweeps = protocol::default_sweeps(spec_);
    for (const auto& assignment : assignments) protocol::override_param(sweeps, assignment);
    for (const auto& sweep : sweeps) {
      for (auto& planned : protocol::expand(sweep)) {
        if (plan_.device || planned.processor == Processor::cpu) plan_.cases.push_back(planned);
      }
    }
    device_ = get_ready(suite_, plan_, ready_);
    if (ready_.machine.gpu) benchmark::AddCustomContext("gpu", ready_.machine.gpu->name);
    if (ready_.no_gpu) fmt::print(stderr, "No GPU ({}): its cases are left out.\n", *ready_.no_gpu);
    for (const auto& planned : plan_.cases) {
      if (planned.processor == Processor::gpu && !device_) continue;
      // Google Benchmark's loop cannot be left early, so kerf's sampler runs inside one iteration.
      benchmark::RegisterBenchmark(
          planned.id.c_str(), [this, &planned](benchmark::State& state) { run(planned, state); })
          ->Iterations(1)
          ->UseManualTime()
          ->Unit(benchmark::kMicrosecond);
    }
    const auto matched = benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return matched == 0 ? 2 : failed_ ? 1 : 0;
  }

 private:
  static void print_help() {
    benchmark::PrintDefaultHelp();
    fmt::print(
        "          [--param NAME=VALUE,VALUE]  in place of that parameter's defaults\n"
        "          [--device cpu|N]\n"
        "          [--max-time SECONDS]        for each case\n"
        "          [--once]                    one invocation and no check, for Nsight Compute\n"
        "For a report, with kernels and findings: kerf run --suite THIS_PROGRAM\n");
  }

  protocol::Outcome run_pass(const protocol::PlannedCase& planned, Pass pass) {
    plan_.pass = pass;
    return run_case(suite_, planned, {plan_, device_.get()}, ready_);
  }

  void run(const protocol::PlannedCase& planned, benchmark::State& state) {
    for ([[maybe_unused]] auto iteration : state) {
      auto outcome = run_pass(planned, once_ ? Pass::once : Pass::check);
      if (outcome.check && !outcome.check->passed) {
        outcome.status = Status::failed;
        outcome.reason = protocol::wrong_answer(*outcome.check);
      }
      if (outcome.status == Status::ok && !once_) outcome = run_pass(planned, Pass::time);
      if (outcome.status != Status::ok) {
        failed_ = failed_ || outcome.status == Status::failed;
        const auto* prefix = outcome.status == Status::skipped ? "skipped: " : "";
        state.SkipWithError((prefix + *outcome.reason).c_str());
        break;
      }
      state.SetIterationTime(outcome.time_ns->median * 1e-9);
      state.counters["samples"] = static_cast<double>(outcome.time_ns->samples);
      const auto work = outcome.work.value_or(protocol::DeclaredWork{});
      if (work.flops > 0) state.counters["flops"] = {work.flops, benchmark::Counter::kIsRate};
      if (work.bytes > 0) state.SetBytesProcessed(std::llround(work.bytes));
      if (work.units > 0) state.SetItemsProcessed(std::llround(work.units));
    }
  }

  Suite& suite_;
  protocol::SuiteSpec spec_;
  protocol::Plan plan_{.max_time_s = protocol::kDefaultMaxTimeSeconds};
  protocol::Ready ready_;
  std::unique_ptr<Device> device_;
  bool once_ = false;
  bool failed_ = false;
};

}  // namespace

int run_suite(const Registry& registry, int argc, char** argv, const Compilation& compilation) {
  try {
    const auto suite = registry_suite(registry, compilation);
    return started_by_kerf(argc, argv) ? serve(*suite) : Standalone(*suite).run_all(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }
}

}  // namespace kerf
