#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "harness/capture/collector.hpp"
#include "harness/capture/counters/launch_quota.hpp"
#include "harness/capture/counters/metrics.hpp"
#include "harness/capture/counters/range_profiler.hpp"
#include "harness/profile/capture_options.hpp"

namespace kerf::capture {

/// Reads the hardware's counters around chosen launches, each of which runs alone on its GPU.
class Counter final : public Collector {
 public:
  Counter(TraceSink& sink, Window& window, const CaptureOptions& options);

 private:
  struct Counting {
    RangeProfiler* profiler = nullptr;
    std::string kernel;
    std::int64_t time_ns = 0;
    LaunchRequest request;
  };

  void on_start() override;
  void on_context_ending() override;
  void on_module_unloading() override { module_unloaded_ = true; }
  void on_call(const CUpti_CallbackData& call) override;
  void before_launch(const CUpti_CallbackData& call);
  void after_launch();
  bool may_count(std::string_view kernel);

  /// Held from the start of a launch to its end, so that no other thread's gets into the count.
  std::recursive_mutex launch_mutex_;
  LaunchQuota quota_;
  MetricSet metrics_;
  /// By CUPTI's id of the context.
  std::map<std::uint32_t, RangeProfiler> profilers_;
  /// CUPTI knows kernels by addresses that the next module may be given, so it must start afresh.
  std::atomic<bool> module_unloaded_ = false;
  std::optional<Counting> counting_;
  /// Streams that are being captured into graphs. Counting would synchronise, and spoil them.
  int captures_ = 0;
  bool given_up_ = false;
};

}  // namespace kerf::capture
