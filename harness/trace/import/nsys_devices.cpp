#include "harness/trace/import/nsys_devices.hpp"

#include <fmt/format.h>

#include "harness/trace/import/trace_builder.hpp"

namespace kerf::import {

NsysDevices::NsysDevices(const Database& database) {
  std::map<std::int64_t, std::int64_t> gpu_of_cuda_device;
  for (Rows row = database.select("TARGET_INFO_CUDA_DEVICE", {"pid", "cudaId", "gpuId"});
       row.next();) {
    if (!row.find(2)) continue;
    const std::int64_t cuda_device = row[1];
    const std::int64_t gpu = row[2];
    gpu_of_[{row[0], cuda_device}] = gpu;
    processes_agree_ &= gpu_of_cuda_device.emplace(cuda_device, gpu).first->second == gpu;
    processes_agree_ &= cuda_device_of_gpu_.emplace(gpu, cuda_device).first->second == cuda_device;
  }
}

std::uint16_t NsysDevices::index(std::int64_t pid, std::int64_t cuda_device) const {
  const auto found = processes_agree_ ? gpu_of_.end() : gpu_of_.find({pid, cuda_device});
  return checked_device(found == gpu_of_.end() ? cuda_device : found->second);
}

std::vector<TraceDevice> NsysDevices::describe(const Database& database) const {
  std::vector<TraceDevice> devices;
  for (Rows row = database.select(
           "TARGET_INFO_GPU", {"id", "cuDevice", "name", "smCount", "totalMemory", "l2CacheSize",
                               "clockRate", "computeMajor", "computeMinor", "uuid"});
       row.next();) {
    TraceDevice device{.gpu = {.name = row.text(2),
                               .sm_count = row.find(3),
                               .memory_bytes = row.find(4),
                               .l2_bytes = row.find(5)}};
    if (row[6] > 0) device.gpu.max_sm_clock_mhz = row[6] / 1'000'000;
    if (row[7] > 0) device.gpu.compute_capability = fmt::format("{}.{}", row[7], row[8]);
    std::int64_t index = row.find(1).value_or(row[0]);
    // An export without the table of each process's devices cannot say which GPU was used.
    if (!gpu_of_.empty()) {
      const auto seen = cuda_device_of_gpu_.find(row[0]);
      if (seen == cuda_device_of_gpu_.end()) continue;
      index = processes_agree_ ? seen->second : row[0];
      const std::string uuid = row.text(9);
      if (uuid.find_first_not_of("0-") != std::string::npos) device.identity = uuid;
    }
    if (index < 0 || index > UINT16_MAX) continue;
    device.index = index;
    devices.push_back(std::move(device));
  }
  return devices;
}

}  // namespace kerf::import
