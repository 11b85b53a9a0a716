#include "harness/capture/counters/counter.hpp"

#include <cupti.h>

#include <utility>

#include "harness/capture/system.hpp"

namespace kerf::capture {
namespace {

bool has(std::string_view text, std::string_view word) { return text.find(word) != text.npos; }

void describe_function(CUfunction function, LaunchRequest& request) {
  const auto attribute = [&](CUfunction_attribute which, int& value) {
    return driver().cuFuncGetAttribute(&value, which, function) == CUDA_SUCCESS;
  };
  // A launch also takes a CUkernel in the place of a CUfunction.
  if (!attribute(CU_FUNC_ATTRIBUTE_NUM_REGS, request.registers)) {
    driver().cuKernelGetFunction(&function, reinterpret_cast<CUkernel>(function));
    attribute(CU_FUNC_ATTRIBUTE_NUM_REGS, request.registers);
  }
  attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, request.static_shared_bytes);
  attribute(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, request.carveout);
}

LaunchRequest request_of(CUfunction function, const auto& shape) {
  const auto extent = [](unsigned x, unsigned y, unsigned z) {
    return std::array{static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
  };
  LaunchRequest request = {.grid = extent(shape.gridDimX, shape.gridDimY, shape.gridDimZ),
                           .block = extent(shape.blockDimX, shape.blockDimY, shape.blockDimZ),
                           .dynamic_shared_bytes = static_cast<int>(shape.sharedMemBytes)};
  describe_function(function, request);
  return request;
}

/// Each of these has a twin for per-thread streams, with the same parameters.
std::optional<LaunchRequest> request_of(const CUpti_CallbackData& call) {
  const std::string_view name = api_name(call.functionName);
  if (name == "cuLaunchKernel") {
    const auto& params = *static_cast<const cuLaunchKernel_params*>(call.functionParams);
    return request_of(params.f, params);
  }
  if (name == "cuLaunchCooperativeKernel") {
    const auto& params = *static_cast<const cuLaunchCooperativeKernel_params*>(call.functionParams);
    return request_of(params.f, params);
  }
  if (name == "cuLaunchKernelEx") {
    const auto& params = *static_cast<const cuLaunchKernelEx_params*>(call.functionParams);
    if (params.config != nullptr) return request_of(params.f, *params.config);
  }
  return std::nullopt;
}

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

void Counter::on_context_ending(CUcontext context) {
  const std::lock_guard lock(launch_mutex_);
  profilers_.erase(context);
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
  if (call.symbolName == nullptr || !may_count(call.symbolName)) return;
  auto request = request_of(call);
  if (!request) return;
  if (catalog_.describe(call.symbolName, *request).launches_children) {
    return sink_.problem("Kernels that launch others from the device were not counted.");
  }
  // Stays set if any step throws: what was refused once would be refused at every launch.
  given_up_ = true;
  request->device = device_of(call.context);
  RangeProfiler& profiler =
      profilers_.try_emplace(call.context, call.context, request->device, metric_names(metrics_))
          .first->second;
  profiler.start();
  counting_ = {&profiler, call.symbolName, now_ns(), *request};
  given_up_ = false;
}

void Counter::after_launch() {
  const auto counting = std::exchange(counting_, std::nullopt);
  if (!counting) return;
  given_up_ = true;
  const std::vector<double> values = counting->profiler->stop();
  given_up_ = false;
  if (values.empty()) return;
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
