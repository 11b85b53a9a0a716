#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace kerf::capture {

/// What a kernel's machine code tells, and CUPTI's record of a launch does not.
struct KernelCode {
  /// Mangled. It points into the cubin.
  std::string_view name;
  int registers = 0;
  /// Each thread's stack, with what the kernel calls; unknown if it recurses.
  std::optional<std::int64_t> local_bytes;
  bool launches_children = false;
};

/// The kernels of a module that the driver has loaded. Reading them here costs a launch nothing,
/// and covers the kernels in graphs, which have no launch call to ask at.
std::vector<KernelCode> kernels_in(std::string_view cubin);

}  // namespace kerf::capture
