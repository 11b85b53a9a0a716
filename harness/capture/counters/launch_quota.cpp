#include "harness/capture/counters/launch_quota.hpp"

#include <stdexcept>

#include "harness/trace/names.hpp"

namespace kerf::capture {

bool is_collective(std::string_view kernel_name) {
  for (const std::string_view word : {"nccl", "msccl", "nvshmem", "cross_device_reduce",
                                      "all_reduce", "AllReduce", "all_gather"}) {
    if (kernel_name.find(word) != kernel_name.npos) return true;
  }
  return false;
}

LaunchQuota::LaunchQuota(const std::string& filter, std::int64_t limit) : limit_(limit) {
  if (regcomp(&filter_, filter.c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
    throw std::runtime_error("the kernel filter is not a regular expression");
  }
}

bool LaunchQuota::take(std::string_view mangled_name, std::int64_t round) {
  auto known = kernels_.find(mangled_name);
  if (known == kernels_.end()) {
    const bool matches = regexec(&filter_, demangle(mangled_name).c_str(), 0, nullptr, 0) == 0;
    known = kernels_.emplace(mangled_name, Kernel{.matches = matches}).first;
  }
  Kernel& kernel = known->second;
  if (kernel.round != round) kernel = {.matches = kernel.matches, .round = round};
  return kernel.matches && kernel.taken++ < limit_;
}

}  // namespace kerf::capture
