#include "harness/capture/driver.hpp"

#include <array>
#include <filesystem>

#include "harness/profile/opaque_id.hpp"

namespace kerf::capture {
namespace {

void check(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  throw std::runtime_error("kerf could not describe the GPU: CUDA error " + std::to_string(result));
}

void* load() {
  if (void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD)) return library;
  throw std::runtime_error("kerf could not find the CUDA driver in the program");
}

}  // namespace

const Driver& driver() {
  static const Driver functions{load()};
  return functions;
}

DeviceFacts describe_device(CUdevice device) {
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    check(driver().cuDeviceGetAttribute(&value, which, device));
    return value;
  };
  cudaOccDeviceProp limits;
  limits.computeMajor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  limits.computeMinor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  limits.maxThreadsPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  limits.maxThreadsPerMultiprocessor =
      attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  limits.regsPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK);
  limits.regsPerMultiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
  limits.warpSize = attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  limits.sharedMemPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  limits.sharedMemPerMultiprocessor =
      attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  limits.numSms = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  limits.sharedMemPerBlockOptin = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  limits.reservedSharedMemPerBlock =
      attribute(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);

  std::array<char, 256> name{};
  check(driver().cuDeviceGetName(name.data(), name.size() - 1, device));
  std::size_t memory_bytes = 0;
  check(driver().cuDeviceTotalMem(&memory_bytes, device));
  CUuuid uuid{};
  check(driver().cuDeviceGetUuid(&uuid, device));
  const Gpu gpu = {.name = name.data(),
                   .compute_capability = std::to_string(limits.computeMajor) + "." +
                                         std::to_string(limits.computeMinor),
                   .sm_count = limits.numSms,
                   .memory_bytes = memory_bytes,
                   .l2_bytes = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
                   .max_sm_clock_mhz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000,
                   .max_memory_clock_mhz = attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1000};
  return {{static_cast<std::uint16_t>(device), gpu, opaque_id({uuid.bytes, sizeof uuid.bytes})},
          limits};
}

trace_file::Software describe_software() {
  int version = 0;
  check(driver().cuDriverGetVersion(&version));
  trace_file::Software software = {.cuda = std::to_string(version / 1000) + "." +
                                           std::to_string(version % 1000 / 10)};
  // Short of loading NVML, the driver's own version shows only in its file's name.
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(driver().cuDriverGetVersion), &library) != 0) {
    std::error_code unknown;
    const std::string file = std::filesystem::canonical(library.dli_fname, unknown).filename();
    constexpr std::string_view kStem = "libcuda.so.";
    if (file.starts_with(kStem) && !file.starts_with("libcuda.so.1")) {
      software.driver = file.substr(kStem.size());
    }
  }
  return software;
}

}  // namespace kerf::capture
