#pragma once

#include "harness/trace/trace.hpp"

namespace kerf::trace_file {

/// Work that was launched in a blind spot may run long after it. So each lasts until the GPU starts
/// something that was launched later, or the host has waited for it.
void cover_queued_work(Trace& trace);

}  // namespace kerf::trace_file
