#include "harness/capture/counters/counter.hpp"

#include <utility>

#include "harness/capture/launch_call.hpp"
#include "harness/capture/system.hpp"

namespace kerf::capture {
namespace {

bool has(std::string_view text, std::string_view word) { return text.find(word) != text.npos; }

}  // namespace

Counter::Counter(TraceSink& sink, Window& window, const CaptureOptions& options)
    : Collector(sink, window),
      quota_(options.kernel_filter, options.launch_limit),
      // Restoring memory for a replay could undo what another rank has just written to it.
      metrics_(options.replay && launcher_size() < 2 ? MetricSet::all : MetricSet::one_pass) {}

void Counter::on_start() {
  watch_calls({"cuLaunchKernel", "cuLaunchCooperativeKernel", "cuGraphLaunch",
               "cuStreamBeginCapture", "cuStreamEndCapture"});
}

void Counter::on_context_ending() {
  const std::lock_guard lock(launch_mutex_);
  profilers_.clear();
}

void Counter::on_call(const CUpti_CallbackData& call) {
  const std::string_view name = call.functionName;
  if (call.callbackSite == CUPTI_API_ENTER) {
    launch_mutex_.lock();
    if (has(name, "Launch")) before_launch(call);
    return;
  }
  const std::lock_guard lock(launch_mutex_, std::adopt_lock);
  if (has(name, "Launch")) return after_launch();
  const auto result = *static_cast<const CUresult*>(call.functionReturnValue);
  if (has(name, "Begin") && result == CUDA_SUCCESS) ++captures_;
  if (has(name, "End") &&
      (result == CUDA_SUCCESS || result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
       result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED)) {
    --captures_;
  }
}

bool Counter::may_count(std::string_view kernel) {
  if (is_collective(kernel)) {
    if (std::exchange(metrics_, MetricSet::one_pass) == MetricSet::all) profilers_.clear();
    sink_.problem("Collectives were not counted: they would hang.");
    return false;
  }
  return captures_ == 0 && window_.is_open(now_ns()) &&
         quota_.take(kernel, window_.range_openings());
}

void Counter::before_launch(const CUpti_CallbackData& call) {
  if (given_up_ || broken_ || call.context == nullptr) return;
  if (has(call.functionName, "Graph")) {
    if (window_.is_open(now_ns()))
      sink_.problem("Kernels in graphs were not counted: CUPTI cannot count them one by one.");
    return;
  }
  const auto launch = launch_call(call);
  const std::string_view kernel = launch ? kernel_name(launch->function) : "";
  if (kernel.empty() || !may_count(kernel)) return;
  LaunchRequest request = whole_request(*launch);
  if (catalog_.describe(kernel, request).launches_children) {
    return sink_.problem("Kernels that launch others from the device were not counted.");
  }
  // Stays set if any step throws: what was refused once would be refused at every launch.
  given_up_ = true;
  if (module_unloaded_.exchange(false)) profilers_.clear();
  request.device = device_of(call.context);
  RangeProfiler& profiler =
      profilers_.try_emplace(call.contextUid, call.context, request.device, metric_names(metrics_))
          .first->second;
  profiler.start();
  counting_ = {&profiler, std::string(kernel), now_ns(), request};
  given_up_ = false;
}

void Counter::after_launch() {
  const auto counting = std::exchange(counting_, std::nullopt);
  if (!counting) return;
  given_up_ = true;
  const std::vector<double> values = counting->profiler->stop();
  given_up_ = false;
  if (values.empty()) {
    return sink_.problem(
        "CUPTI gave no counters for some launches. That of CUDA 12.6 may give none at all: use "
        "CUDA 13 if the GPU allows.");
  }
  CountedLaunch counted = {.time_ns = counting->time_ns,
                           .device = static_cast<std::uint16_t>(counting->request.device)};
  fill_counters(counted, values);
  const Launch launch = catalog_.describe(counting->kernel, counting->request);
  sink_.write([&](trace_file::Writer& writer) {
    counted.name = writer.name(counting->kernel);
    counted.launch = writer.launch(launch);
    writer.add(counted);
  });
}

}  // namespace kerf::capture
