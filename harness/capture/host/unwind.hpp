#pragma once

#include <cstdint>
#include <vector>

#include "harness/capture/host/code_map.hpp"
#include "harness/capture/host/stack.hpp"

namespace kerf::capture {

/// An address inside each function on the stack, innermost first. It ends early at code without
/// unwind tables, and holds only the innermost on processors other than x86-64.
std::vector<std::uintptr_t> unwind(const StackCopy& stack, CodeMap& code);

}  // namespace kerf::capture
