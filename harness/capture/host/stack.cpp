#include "harness/capture/host/stack.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <cstring>

namespace kerf::capture {

std::size_t copy_memory(void* to, std::uintptr_t from, std::size_t bytes) noexcept {
  const iovec target = {to, bytes};
  const iovec source = {reinterpret_cast<void*>(from), bytes};
  const ssize_t copied = process_vm_readv(getpid(), &target, 1, &source, 1, 0);
  return copied > 0 ? copied : 0;
}

std::optional<std::uintptr_t> StackCopy::word_at(std::uintptr_t address) const {
  std::uintptr_t word = 0;
  if (address >= sp && size >= sizeof word && address - sp <= size - sizeof word) {
    std::memcpy(&word, &bytes[address - sp], sizeof word);
  } else if (copy_memory(&word, address, sizeof word) != sizeof word) {
    return std::nullopt;
  }
  return word;
}

}  // namespace kerf::capture
