#pragma once

#include "harness/trace/import/input.hpp"
#include "harness/trace/trace.hpp"

namespace kerf::import {

/// Small enough that the text and simdjson's index of it stay in the L2 cache.
inline constexpr std::size_t kChunkBytes = 1 << 17;

/// Reads a Chrome trace as PyTorch's profiler writes it, a bounded stretch of text at a time.
Trace read_kineto(Input& input, std::size_t chunk_bytes = kChunkBytes);

/// Reads as far as the key that says whether a JSON object is such a trace.
bool has_trace_events(Input& input);

}  // namespace kerf::import
