#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <vector>

namespace kerf::capture {

/// Zeroed buffers for CUPTI's records. They are cleared and touched on the thread that gives them
/// back, so that a thread that launches kernels pays for neither.
class BufferPool {
 public:
  /// Empty if there is no memory.
  std::span<std::uint8_t> take();
  void give_back(std::span<std::uint8_t> buffer);
  /// When the oldest buffer that CUPTI still has was taken; 0 if it has none.
  std::int64_t held_since_ns();

 private:
  std::mutex mutex_;
  std::vector<std::uint8_t*> spare_;
  std::map<const std::uint8_t*, std::int64_t> taken_ns_;
};

}  // namespace kerf::capture
