#include "harness/bench/running_case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <kerf/range.hpp>
#include <thread>
#include <utility>

#include "harness/bench/sampler.hpp"
#include "reports/files.hpp"

namespace kerf {
namespace {

using protocol::Pass;

constexpr double kWarmUpShare = 0.3;
constexpr double kObserveEverySeconds = 0.05;
// Enough traced invocations for a short kernel's mean, few enough to keep the trace small.
constexpr int kMostTraced = 200;
constexpr double kTraceSeconds = 0.03;
// The driver wipes freed memory in the background, some gigabytes in this time.
constexpr std::chrono::milliseconds kWipeTime(10);
constexpr std::size_t kAnswerValues = std::size_t{1} << 22;

/// How near a check is to failing; a NaN is past it.
double severity(const CheckResult& check) {
  if (!check.passed) return INFINITY;
  return check.tolerance > 0 ? *check.error / check.tolerance : 0;
}

}  // namespace

void Case::skip(const std::string& reason) const { throw Skipped{reason}; }

Params to_params(const std::map<std::string, Scalar>& values) {
  Params params;
  for (const auto& [name, scalar] : values) params.set(name, scalar.value);
  return params;
}

RunningCase::RunningCase(const protocol::PlannedCase& planned, const PassContext& context,
                         References& references, protocol::Outcome& outcome)
    : planned_(planned),
      plan_(context.plan),
      device_(planned.processor == Processor::gpu ? context.device : nullptr),
      references_(references),
      outcome_(outcome),
      params_(to_params(planned.params)) {
  if (device_ == nullptr && text("cache") == "cold") skip("a cold cache is for GPU variants");
  // Until the last case's memory is free again, which pages this one gets is luck, and that moves a
  // short kernel's time by 1.5%. Timing averages such luck over processes, but there is one trace.
  if (device_ != nullptr && plan_.pass == Pass::trace) std::this_thread::sleep_for(kWipeTime);
}

CUstream_st* RunningCase::stream() const {
  return device_ == nullptr ? nullptr : device_->stream();
}

bool RunningCase::checking() const { return plan_.pass == Pass::check; }

void RunningCase::work(const Work& work) {
  if (!std::isfinite(work.flops + work.bytes + work.units)) {
    throw std::invalid_argument("the declared work is not a finite number");
  }
  outcome_.work = {work.flops, work.bytes, work.units, work.unit};
}

void RunningCase::measure(const std::function<void()>& body, const std::function<void()>& reset) {
  if (std::exchange(measured_, true)) throw std::logic_error("a variant may call measure() once");
  const auto stopwatch = device_ == nullptr
                             ? host_stopwatch()
                             : device_->stopwatch(plan_.pass, text("cache") == "cold");
  const auto invoke_as = [&](const char* phase) {
    {
      const Range range("reset");
      // Set-up may have queued work on any stream.
      if (reset && device_ != nullptr) device_->finish();
      if (reset) reset();
      stopwatch->prepare();
    }
    const Range range(phase);
    return stopwatch->time(body);
  };
  const auto warm = [&] { return invoke_as("warmup"); };
  const auto measured = [&] { return invoke_as("measured"); };

  switch (plan_.pass) {
    case Pass::time:
      warm_up({warm, wall_seconds}, kWarmUpShare * plan_.max_time_s);
      take_samples(measured);
      if (outcome_.conditions) outcome_.conditions->unjoined_stream = stopwatch->unjoined_stream();
      break;
    case Pass::trace: {
      warm_up({warm, wall_seconds}, kTraceSeconds / 3);
      const double end_s = wall_seconds() + kTraceSeconds;
      for (int i = 0; i == 0 || (i < kMostTraced && wall_seconds() < end_s); ++i) measured();
      break;
    }
    case Pass::count:
      warm();
      measured();
      break;
    case Pass::check:
      // Timing repeats the body, so the answer has to be right the second time too.
      if (reset && device_ != nullptr) warm();
      measured();
      break;
    default:
      outcome_.time_ns = summarize({measured()});
  }
}

void RunningCase::take_samples(const std::function<double()>& invoke) {
  Conditions conditions;
  double next_look_s = wall_seconds() + kObserveEverySeconds;
  const auto watched = [&] {
    const double time_ns = invoke();
    if (device_ != nullptr && wall_seconds() >= next_look_s) {
      device_->observe(conditions);
      next_look_s = wall_seconds() + kObserveEverySeconds;
    }
    return time_ns;
  };
  outcome_.time_ns = sample({watched, wall_seconds}, (1 - kWarmUpShare) * plan_.max_time_s);
  if (device_ == nullptr) return;
  device_->observe(conditions);
  outcome_.conditions = conditions;
}

void RunningCase::check(const Check& check) {
  if (!checking()) return;
  if (!std::isfinite(check.tolerance)) throw std::invalid_argument("a tolerance must be finite");
  const bool finite = std::isfinite(check.error);
  const CheckResult result{.passed = finite && check.error <= check.tolerance,
                           .error = finite ? std::optional(check.error) : std::nullopt,
                           .tolerance = check.tolerance,
                           .method = check.method};
  if (!outcome_.check || severity(result) > severity(*outcome_.check)) outcome_.check = result;
}

const std::vector<double>& RunningCase::reference(
    const std::function<std::vector<double>()>& compute, const std::string& key) {
  std::string owner = planned_.workload;
  for (const auto& [name, value] : planned_.params) {
    if (name != "cache") owner += fmt::format("/{}={}", name, to_string(value));
  }
  if (references_.owner != owner) references_ = {owner, {}};
  const auto found = references_.by_key.find(key);
  if (found != references_.by_key.end()) return found->second;
  return references_.by_key.emplace(key, compute()).first->second;
}

void RunningCase::output(const std::string& name, std::vector<double> values) {
  if (checking()) outcome_.outputs[name] = {std::move(values)};
}

void RunningCase::keep_answer(std::size_t count, const std::function<double(std::size_t)>& value_at,
                              const std::string& note) {
  if (!checking() || plan_.answer_folder.empty()) return;
  std::vector<double> values(std::min(count, kAnswerValues));
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t first = i * count / values.size();
    const std::size_t width = (i + 1) * count / values.size() - first;
    // A fixed stride could land on the same few columns of a grid.
    values[i] = value_at(first + (i * 0x9E3779B97F4A7C15U >> 32) % width);
  }
  const auto path =
      fmt::format("{}/{:016x}", plan_.answer_folder, std::hash<std::string>{}(planned_.id));
  write_file(path, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)});
  outcome_.answer = {path, static_cast<std::int64_t>(count),
                     note.empty() ? std::nullopt : std::optional(note)};
}

}  // namespace kerf
