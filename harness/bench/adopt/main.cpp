// Makes an existing Google Benchmark program a suite, with no change to its source. The linker
// routes `main`, and the two calls with which a benchmark's loop starts and ends, through here.

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <kerf/range.hpp>
#include <sstream>

#include "harness/bench/sampler.hpp"
#include "harness/bench/suite.hpp"

namespace kerf {
namespace {

using protocol::Pass;

constexpr int kRepetitions = 5;

/// What the loop's hooks are to do. Google Benchmark gives them no way to be told.
struct Hooks {
  const Device* device = nullptr;
  const char* phase = nullptr;
  Conditions* conditions = nullptr;
  std::int64_t iterations = 0;
} hooks;
thread_local std::optional<Range> loop_range;

// Google Benchmark 1.8 renamed the fields that say that a run was given up.
template <class Run>
std::optional<protocol::Outcome> given_up(const Run& run) {
  if constexpr (requires { run.skipped; }) {
    if (run.skipped == 1) return {{"", Status::skipped, run.skip_message, SkipCause::benchmark}};
    if (run.skipped != 0) return {{"", Status::failed, run.skip_message}};
  } else if (run.error_occurred) {
    return {{"", Status::failed, run.error_message}};
  }
  return std::nullopt;
}

class Collector : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const auto& run : runs) {
      if (const auto ended = given_up(run)) {
        if (ended->status == Status::skipped) throw Skipped{*ended->reason};
        failure = ended->reason;
      } else if (run.run_type == Run::RT_Iteration) {
        add(run, run.real_accumulated_time / static_cast<double>(run.iterations));
      } else if (run.aggregate_name == "median" && samples_ns.empty()) {
        // All that a benchmark shows if it reports its aggregates alone.
        add(run, run.GetAdjustedRealTime() / benchmark::GetTimeUnitMultiplier(run.time_unit));
      }
    }
  }

  std::vector<double> samples_ns;
  std::optional<protocol::DeclaredWork> work;
  std::optional<std::string> failure;

 private:
  void add(const Run& run, double seconds) {
    samples_ns.push_back(seconds * 1e9);
    // Rates are over CPU time, unless the benchmark asked for real or manual time.
    const bool by_wall = run.run_name.time_type.ends_with("real_time") ||
                         run.run_name.time_type.ends_with("manual_time");
    const double rate_s =
        by_wall ? seconds
                : run.GetAdjustedCPUTime() / benchmark::GetTimeUnitMultiplier(run.time_unit);
    const auto amount = [&](const char* name) {
      const auto found = run.counters.find(name);
      return found == run.counters.end() ? 0.0 : found->second.value * rate_s;
    };
    work = {
        .bytes = amount("bytes_per_second"), .units = amount("items_per_second"), .unit = "item"};
  }
};

void set_flags(std::vector<std::string> flags) {
  flags.insert(flags.begin(), "suite");
  std::vector<char*> argv;
  argv.reserve(flags.size());
  for (auto& flag : flags) argv.push_back(flag.data());
  int argc = static_cast<int>(argv.size());
  benchmark::Initialize(&argc, argv.data());
}

Collector run_benchmark(const std::string& name, const char* phase, double min_time_s,
                        int repetitions) {
  std::string pattern;
  for (const char c : name) {
    if (std::string_view(R"(.[\()*+?{|^$)").find(c) != std::string_view::npos) pattern += '\\';
    pattern += c;
  }
  // With no unit after it, this time is read by Google Benchmark before and after 1.8.
  set_flags({"--benchmark_list_tests=false", fmt::format("--benchmark_min_time={:.9f}", min_time_s),
             fmt::format("--benchmark_repetitions={}", repetitions)});
  hooks.phase = phase;
  Collector collector;
  benchmark::RunSpecifiedBenchmarks(&collector, '^' + pattern + '$');
  if (collector.failure) throw std::runtime_error(*collector.failure);
  if (collector.samples_ns.empty()) throw std::runtime_error("the benchmark gave no time");
  return collector;
}

class AdoptedSuite : public Suite {
 public:
  [[nodiscard]] protocol::SuiteSpec describe() const override {
    set_flags({"--benchmark_list_tests=true"});
    std::stringstream names;
    Collector lister;
    lister.SetOutputStream(&names);
    benchmark::RunSpecifiedBenchmarks(&lister, ".");
    protocol::SuiteSpec suite;
    // Which of them use the GPU is not known until they are traced.
    const protocol::VariantSpec only{.precisions = {""}};
    for (std::string name; std::getline(names, name);)
      suite.workloads.push_back({.name = name, .variants = {only}});
    return suite;
  }

  void resolve(protocol::PlannedCase& planned, const Device* /*device*/) const override {
    if (planned.params.at("cache") != Scalar{"hot"}) {
      throw ParamError("cache", "Google Benchmark's loop cannot be given a cold cache");
    }
  }

  void run(const protocol::PlannedCase& planned, const PassContext& context,
           protocol::Outcome& outcome) override {
    constexpr double kOneIteration = 1e-9;
    const auto& name = planned.workload;
    hooks = {.device = context.device};
    run_benchmark(name, "warmup", kOneIteration, 1);
    if (context.plan.pass == Pass::time) {
      if (context.device != nullptr) hooks.conditions = &outcome.conditions.emplace();
      auto collected = run_benchmark(name, "measured", context.plan.max_time_s / (2 * kRepetitions),
                                     kRepetitions);
      outcome.time_ns = summarize(std::move(collected.samples_ns));
      outcome.work = collected.work;
    } else if (context.plan.pass != Pass::check) {
      if (hooks.iterations != 1)
        throw Skipped{"it fixes its own iterations or time, so no one iteration can be told apart"};
      run_benchmark(name, "measured", kOneIteration,
                    context.plan.pass == Pass::trace ? kRepetitions : 1);
    }
  }
};

}  // namespace
}  // namespace kerf

extern "C" {

[[gnu::weak]] int __real_main(int argc, char** argv);
void __real__ZN9benchmark5State16StartKeepRunningEv(benchmark::State* state);
void __real__ZN9benchmark5State17FinishKeepRunningEv(benchmark::State* state);

void __wrap__ZN9benchmark5State16StartKeepRunningEv(benchmark::State* state) {
  using kerf::hooks;
  if (hooks.device != nullptr) {
    hooks.device->finish();
    if (state->thread_index() == 0) {
      hooks.iterations = state->max_iterations;
      kerf::loop_range.emplace(hooks.phase);
    }
  }
  __real__ZN9benchmark5State16StartKeepRunningEv(state);
}

void __wrap__ZN9benchmark5State17FinishKeepRunningEv(benchmark::State* state) {
  using kerf::hooks;
  // Before the timer stops, so that a loop which only launches is timed to the end of its work.
  if (hooks.device != nullptr) hooks.device->finish();
  kerf::loop_range.reset();
  __real__ZN9benchmark5State17FinishKeepRunningEv(state);
  if (hooks.conditions != nullptr && state->thread_index() == 0)
    hooks.device->observe(*hooks.conditions);
}

int __wrap_main(int argc, char** argv) {
  if (kerf::started_by_kerf(argc, argv)) {
    kerf::AdoptedSuite suite;
    return kerf::serve(suite);
  }
  if (__real_main != nullptr) return __real_main(argc, argv);
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return 0;
}
}
