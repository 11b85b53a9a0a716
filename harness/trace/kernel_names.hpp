#pragma once

#include <string>
#include <vector>

#include "harness/trace/names.hpp"

namespace kerf {

/// A short name for each of `names`, which may be mangled. Different kernels get different short
/// names: each keeps just the scopes and template arguments that tell it from the others.
std::vector<std::string> short_kernel_names(const std::vector<std::string>& names);

}  // namespace kerf
