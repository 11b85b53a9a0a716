#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kerf {

/// The C++ spelling of a mangled name. Any other name is returned as it is.
std::string demangle(std::string_view name);

/// A short name for each of `names`, which may be mangled. Different kernels get different short
/// names: each keeps just the scopes and template arguments that tell it from the others.
std::vector<std::string> short_kernel_names(const std::vector<std::string>& names);

}  // namespace kerf
