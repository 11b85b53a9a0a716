#pragma once

#include <cstdint>

namespace kerf::capture {

/// How one binary's copy of NVTX offers its tables of functions.
using NvtxTables = const void* (*)(std::uint32_t table_id);

/// Sends that binary's ranges to the Session. They do not pass through CUPTI, so they cost less,
/// keep push/pop apart from start/end, and work where CUPTI does not.
bool install_nvtx_handlers(NvtxTables tables);

}  // namespace kerf::capture
