#include "harness/capture/counters/range_profiler.hpp"

#include "harness/capture/cupti_library.hpp"

#if __has_include(<cupti_range_profiler.h>)

#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

/// Calls a function with its one struct of parameters, made of these fields, and gives it back.
#define KERF_CALL(function, Name, ...) \
  call<decltype(function)>(#function,  \
                           Name##_Params{.structSize = Name##_Params_STRUCT_SIZE, __VA_ARGS__})

namespace kerf::capture {
namespace {

template <typename Function, typename Params>
Params call(const char* name, Params params) {
  const auto function = reinterpret_cast<Function*>(find_function(cupti().library, name));
  cupti().check(function(&params), "read hardware counters");
  return params;
}

}  // namespace

RangeProfiler::RangeProfiler(CUcontext context, int device, std::vector<const char*> metrics)
    : metrics_(std::move(metrics)) {
  KERF_CALL(cuptiProfilerInitialize, CUpti_Profiler_Initialize);
  configure(context, device);
  profiler_ = KERF_CALL(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable, .ctx = context)
                  .pRangeProfilerObject;
  data_.resize(KERF_CALL(cuptiRangeProfilerGetCounterDataSize,
                         CUpti_RangeProfiler_GetCounterDataSize, .pRangeProfilerObject = profiler_,
                         .pMetricNames = metrics_.data(), .numMetrics = metrics_.size(),
                         .maxNumOfRanges = 1, .maxNumRangeTreeNodes = 1)
                   .counterDataSize);
}

void RangeProfiler::configure(CUcontext context, int device) {
  const char* chip = KERF_CALL(cuptiDeviceGetChipName, CUpti_Device_GetChipName,
                               .deviceIndex = static_cast<std::size_t>(device))
                         .pChipName;
  std::vector<std::uint8_t> available(KERF_CALL(cuptiProfilerGetCounterAvailability,
                                                CUpti_Profiler_GetCounterAvailability,
                                                .ctx = context)
                                          .counterAvailabilityImageSize);
  KERF_CALL(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability,
            .ctx = context, .counterAvailabilityImageSize = available.size(),
            .pCounterAvailabilityImage = available.data());
  host_ = KERF_CALL(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize,
                    .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip,
                    .pCounterAvailabilityImage = available.data())
              .pHostObject;
  KERF_CALL(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics,
            .pHostObject = host_, .ppMetricNames = metrics_.data(), .numMetrics = metrics_.size());
  config_.resize(KERF_CALL(cuptiProfilerHostGetConfigImageSize,
                           CUpti_Profiler_Host_GetConfigImageSize, .pHostObject = host_)
                     .configImageSize);
  KERF_CALL(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage,
            .pHostObject = host_, .configImageSize = config_.size(),
            .pConfigImage = config_.data());
}

RangeProfiler::~RangeProfiler() {
  try {
    KERF_CALL(cuptiProfilerHostDeinitialize, CUpti_Profiler_Host_Deinitialize,
              .pHostObject = host_);
    KERF_CALL(cuptiRangeProfilerDisable, CUpti_RangeProfiler_Disable,
              .pRangeProfilerObject = profiler_);
  } catch (const std::exception&) {
    // After a kernel's fault this fails too, and the first error is the useful one.
  }
}

void RangeProfiler::start() {
  KERF_CALL(cuptiRangeProfilerCounterDataImageInitialize,
            CUpti_RangeProfiler_CounterDataImage_Initialize, .pRangeProfilerObject = profiler_,
            .counterDataSize = data_.size(), .pCounterData = data_.data());
  KERF_CALL(
      cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig, .pRangeProfilerObject = profiler_,
      .configSize = config_.size(), .pConfig = config_.data(), .counterDataImageSize = data_.size(),
      .pCounterDataImage = data_.data(), .range = CUPTI_AutoRange, .replayMode = CUPTI_KernelReplay,
      .maxRangesPerPass = 1, .numNestingLevels = 1, .minNestingLevel = 1, .targetNestingLevel = 1);
  KERF_CALL(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start, .pRangeProfilerObject = profiler_);
}

std::vector<double> RangeProfiler::stop() {
  KERF_CALL(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop, .pRangeProfilerObject = profiler_);
  const auto decoded = KERF_CALL(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData,
                                 .pRangeProfilerObject = profiler_);
  const auto ranges =
      KERF_CALL(cuptiRangeProfilerGetCounterDataInfo, CUpti_RangeProfiler_GetCounterDataInfo,
                .pCounterDataImage = data_.data(), .counterDataImageSize = data_.size());
  if (ranges.numTotalRanges != 1 || decoded.numOfRangeDropped != 0) return {};
  std::vector<double> values(metrics_.size());
  KERF_CALL(cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues,
            .pHostObject = host_, .pCounterDataImage = data_.data(),
            .counterDataImageSize = data_.size(), .rangeIndex = 0, .ppMetricNames = metrics_.data(),
            .numMetrics = metrics_.size(), .pMetricValues = values.data());
  return values;
}

}  // namespace kerf::capture

#else

namespace kerf::capture {

RangeProfiler::RangeProfiler(CUcontext, int, std::vector<const char*>) {
  throw std::runtime_error(
      "kerf could not read hardware counters: build it with CUDA 12.6.2 or later");
}
RangeProfiler::~RangeProfiler() = default;
void RangeProfiler::start() {}
std::vector<double> RangeProfiler::stop() { return {}; }

}  // namespace kerf::capture

#endif
