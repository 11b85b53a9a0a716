#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace kerf::capture {

/// Copies from this process without faulting, and gives how many bytes there were.
std::size_t copy_memory(void* to, std::uintptr_t from, std::size_t bytes) noexcept;

/// The top of a thread's stack at one instant, to be unwound at leisure on another thread.
struct StackCopy {
  std::int64_t time_ns = 0;
  std::uintptr_t pc = 0;
  std::uintptr_t sp = 0;
  /// The frame pointer. The kernel does not tell that of a thread that waits.
  std::optional<std::uintptr_t> fp;
  std::size_t size = 0;
  std::array<std::byte, 32 << 10> bytes;

  /// Safe in a signal handler.
  void fill() noexcept { size = copy_memory(bytes.data(), sp, bytes.size()); }
  /// Beyond the copy it reads the live stack, whose outer frames seldom change.
  [[nodiscard]] std::optional<std::uintptr_t> word_at(std::uintptr_t address) const;
};

}  // namespace kerf::capture
