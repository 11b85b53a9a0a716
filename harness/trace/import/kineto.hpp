#pragma once

#include "harness/trace/import/input.hpp"
#include "harness/trace/trace.hpp"

namespace kerf::import {

/// Reads a Chrome trace as PyTorch's profiler writes it, a bounded stretch of text at a time.
Trace read_kineto(Input& input);

/// Reads as far as the key that says whether a JSON object is such a trace.
bool has_trace_events(Input& input);

}  // namespace kerf::import
