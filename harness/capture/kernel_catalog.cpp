#include "harness/capture/kernel_catalog.hpp"

#include <algorithm>

namespace kerf::capture {
namespace {

/// A thread gets at least 16, and that is what CUPTI's records and NVIDIA's tools report.
int registers_given(int used) { return std::max(used, 16); }

/// Warps come first: where they fill the SM, nothing else is in the way.
const char* limiter_name(unsigned factors) {
  if ((factors & OCC_LIMIT_WARPS) != 0) return "warps";
  if ((factors & OCC_LIMIT_REGISTERS) != 0) return "registers";
  if ((factors & OCC_LIMIT_SHARED_MEMORY) != 0) return "shared_memory";
  return "blocks";
}

void add_occupancy(Launch& launch, const LaunchRequest& request, const cudaOccDeviceProp& limits) {
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = limits.maxThreadsPerBlock;
  function.numRegs = request.registers;
  function.sharedSizeBytes = request.static_shared_bytes;
  function.numBlockBarriers = 1;
  // The kernel ran, so it had opted in to what it needed. Without this, over 48 KB gives 0 blocks.
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = request.dynamic_shared_bytes;
  cudaOccDeviceState state;
  state.carveoutConfig = request.carveout;
  state.cacheConfig = static_cast<cudaOccCacheConfig>(request.cache_preference);
  const int threads = request.block[0] * request.block[1] * request.block[2];
  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &limits, &function, &state, threads,
                                              request.dynamic_shared_bytes) != CUDA_OCC_SUCCESS ||
      result.activeBlocksPerMultiprocessor == 0) {
    return;
  }
  const int warps = (threads + limits.warpSize - 1) / limits.warpSize;
  launch.blocks_per_sm = result.activeBlocksPerMultiprocessor;
  launch.theoretical_occupancy = 1.0 * result.activeBlocksPerMultiprocessor * warps *
                                 limits.warpSize / limits.maxThreadsPerMultiprocessor;
  launch.occupancy_limiter = limiter_name(result.limitingFactors);
}

std::array<std::int64_t, 3> widen(const std::array<int, 3>& shape) {
  return {shape[0], shape[1], shape[2]};
}

}  // namespace

bool KernelCatalog::add_device(int device, const cudaOccDeviceProp& limits) {
  const std::lock_guard lock(mutex_);
  return devices_.emplace(device, limits).second;
}

void KernelCatalog::add_kernel(const KernelCode& kernel) {
  const std::lock_guard lock(mutex_);
  Facts& facts =
      kernels_.try_emplace(key_of(kernel.name, kernel.registers), Facts{kernel.local_bytes})
          .first->second;
  // A launch's record cannot tell two such kernels apart.
  if (facts.local_bytes != kernel.local_bytes) facts.local_bytes.reset();
  facts.launches_children |= kernel.launches_children;
}

Launch KernelCatalog::describe(std::string_view kernel_name, const LaunchRequest& request) const {
  Launch launch = {.grid = widen(request.grid),
                   .block = widen(request.block),
                   .registers = registers_given(request.registers),
                   .shared_bytes = request.static_shared_bytes + request.dynamic_shared_bytes};
  const std::lock_guard lock(mutex_);
  if (const auto kernel = kernels_.find(key_of(kernel_name, request.registers));
      kernel != kernels_.end()) {
    launch.local_bytes = kernel->second.local_bytes;
    launch.launches_children = kernel->second.launches_children;
  }
  if (const auto device = devices_.find(request.device); device != devices_.end()) {
    add_occupancy(launch, request, device->second);
  }
  return launch;
}

KernelCatalog::Key KernelCatalog::key_of(std::string_view name, int registers) {
  return {std::hash<std::string_view>()(name), registers_given(registers)};
}

}  // namespace kerf::capture
