#include "harness/capture/buffer_pool.hpp"

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "harness/capture/system.hpp"

namespace kerf::capture {
namespace {

constexpr std::size_t kSmallestBytes = 32 << 10;
constexpr std::size_t kLargestBytes = 1 << 20;
constexpr std::size_t kMostSpares = 16;
constexpr std::int64_t kFillTimeNs = 50'000'000;

/// CUPTI holds a buffer back while any of its kernels runs, so on a busy GPU a killed program
/// loses its last buffer whole. A thread gets what it will fill in a moment, and no more.
std::size_t size_for_this_thread() {
  thread_local std::size_t size = kSmallestBytes;
  thread_local std::int64_t last_request_ns = 0;
  const std::int64_t now = now_ns(CLOCK_MONOTONIC);
  const bool filled_soon = now - last_request_ns < kFillTimeNs;
  last_request_ns = now;
  size = std::clamp(filled_soon ? size * 4 : size / 2, kSmallestBytes, kLargestBytes);
  return size;
}

}  // namespace

std::span<std::uint8_t> BufferPool::take() {
  const std::lock_guard lock(mutex_);
  if (spare_.empty()) spare_.push_back(static_cast<std::uint8_t*>(std::calloc(kLargestBytes, 1)));
  std::uint8_t* bytes = spare_.back();
  spare_.pop_back();
  if (bytes == nullptr) return {};
  taken_ns_[bytes] = now_ns();
  return {bytes, size_for_this_thread()};
}

std::int64_t BufferPool::held_since_ns() {
  const std::lock_guard lock(mutex_);
  return taken_ns_.empty() ? 0 : std::ranges::min(taken_ns_ | std::views::values);
}

void BufferPool::give_back(std::span<std::uint8_t> buffer) {
  std::ranges::fill(buffer, 0);
  const std::lock_guard lock(mutex_);
  taken_ns_.erase(buffer.data());
  if (spare_.size() < kMostSpares) {
    spare_.push_back(buffer.data());
  } else {
    std::free(buffer.data());
  }
}

}  // namespace kerf::capture
