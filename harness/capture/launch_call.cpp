#include "harness/capture/launch_call.hpp"

#include <cupti.h>

namespace kerf::capture {
namespace {

LaunchCall with_shape(CUfunction function, const auto& shape) {
  const auto extent = [](unsigned x, unsigned y, unsigned z) {
    return std::array{static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
  };
  return {function,
          {.grid = extent(shape.gridDimX, shape.gridDimY, shape.gridDimZ),
           .block = extent(shape.blockDimX, shape.blockDimY, shape.blockDimZ),
           .dynamic_shared_bytes = static_cast<int>(shape.sharedMemBytes)}};
}

}  // namespace

std::optional<LaunchCall> launch_call(const CUpti_CallbackData& call) {
  // Each of these has a twin for per-thread streams, with the same parameters.
  const std::string_view name = api_name(call.functionName);
  if (name == "cuLaunchKernel") {
    const auto& params = *static_cast<const cuLaunchKernel_params*>(call.functionParams);
    return with_shape(params.f, params);
  }
  if (name == "cuLaunchCooperativeKernel") {
    const auto& params = *static_cast<const cuLaunchCooperativeKernel_params*>(call.functionParams);
    return with_shape(params.f, params);
  }
  if (name == "cuLaunchKernelEx") {
    const auto& params = *static_cast<const cuLaunchKernelEx_params*>(call.functionParams);
    if (params.config != nullptr) return with_shape(params.f, *params.config);
  }
  return std::nullopt;
}

std::string_view kernel_name(CUfunction function) {
  const char* name = nullptr;
  const bool known =
      driver().cuFuncGetName(&name, function) == CUDA_SUCCESS ||
      driver().cuKernelGetName(&name, reinterpret_cast<CUkernel>(function)) == CUDA_SUCCESS;
  return known ? name : "";
}

LaunchRequest whole_request(const LaunchCall& launch) {
  auto [function, request] = launch;
  const auto attribute = [](CUfunction of, CUfunction_attribute which, int& value) {
    return driver().cuFuncGetAttribute(&value, which, of) == CUDA_SUCCESS;
  };
  if (!attribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS, request.registers)) {
    driver().cuKernelGetFunction(&function, reinterpret_cast<CUkernel>(function));
    attribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS, request.registers);
  }
  attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, request.static_shared_bytes);
  attribute(function, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, request.carveout);
  return request;
}

}  // namespace kerf::capture
