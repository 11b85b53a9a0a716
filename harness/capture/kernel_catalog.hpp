#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "harness/capture/cubin.hpp"
#include "harness/capture/driver.hpp"
#include "harness/trace/trace.hpp"

namespace kerf::capture {

/// What one launch asks of its device.
struct LaunchRequest {
  int device = 0;
  std::array<int, 3> grid{};
  std::array<int, 3> block{};
  int registers = 0;
  int static_shared_bytes = 0;
  int dynamic_shared_bytes = 0;
  /// The preferred share of shared memory in percent, or -1.
  int carveout = SHAREDMEM_CARVEOUT_DEFAULT;
  int cache_preference = CACHE_PREFER_NONE;
  auto operator<=>(const LaunchRequest&) const = default;
};

/// The devices and kernels that the process has loaded. Any thread may use it.
class KernelCatalog {
 public:
  /// False if the device was known.
  bool add_device(int device, const cudaOccDeviceProp& limits);
  void add_kernel(const KernelCode& kernel);

  /// The launch with its occupancy and local memory, as far as they are known.
  [[nodiscard]] Launch describe(std::string_view kernel_name, const LaunchRequest& request) const;

 private:
  struct Facts {
    std::optional<std::int64_t> local_bytes;
    bool launches_children = false;
  };
  /// A hash of the name, which may run to kilobytes, and the registers: a tuner loads many kernels
  /// of one name.
  using Key = std::pair<std::size_t, int>;

  static Key key_of(std::string_view name, int registers);

  mutable std::mutex mutex_;
  std::map<int, cudaOccDeviceProp> devices_;
  std::map<Key, Facts> kernels_;
};

}  // namespace kerf::capture
