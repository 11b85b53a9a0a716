#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "harness/trace/import/database.hpp"
#include "harness/trace/trace.hpp"

namespace kerf::import {

/// Gives each physical GPU of a Nsight Systems export one number. That is CUDA's number, unless
/// CUDA_VISIBLE_DEVICES made the processes disagree: then it is the machine's.
class NsysDevices {
 public:
  explicit NsysDevices(const Database& database);

  [[nodiscard]] std::uint16_t index(std::int64_t pid, std::int64_t cuda_device) const;
  [[nodiscard]] std::vector<TraceDevice> describe(const Database& database) const;

 private:
  /// From a process and its number for a device, to the machine's number.
  std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> gpu_of_;
  std::map<std::int64_t, std::int64_t> cuda_device_of_gpu_;
  bool processes_agree_ = true;
};

}  // namespace kerf::import
