#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "harness/trace/trace.hpp"

namespace kerf::capture {

struct Frame {
  /// The name of the executable or library; empty if unknown.
  std::string_view file;
  /// As the linker spells it; empty if unknown.
  std::string_view symbol;
  /// The file is the executable, or has kernels of its own.
  bool in_program = false;
};

/// What the kernel says that a thread waits for.
enum class Wait : std::uint8_t { nothing, file, other };

struct HostActivity {
  HostState state = HostState::computing;
  std::string function;
  std::string caller;
};

/// Names what a thread is doing as its programmer would: by the library function that the program
/// called, or by the program's own function where only a language's runtime is below it.
/// `frames` start with the innermost.
HostActivity describe_activity(std::span<const Frame> frames, Wait wait);

}  // namespace kerf::capture
