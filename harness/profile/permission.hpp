#pragma once

#include <filesystem>

namespace kerf {

/// Whether the NVIDIA driver is known to keep hardware counters from this process. Where that is
/// not clear it is false, and CUPTI will tell.
bool counters_are_forbidden(const std::filesystem::path& proc = "/proc");

}  // namespace kerf
