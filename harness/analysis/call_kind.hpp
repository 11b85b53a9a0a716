#pragma once

#include <cstdint>
#include <string_view>

namespace kerf {

enum class CallKind : std::uint8_t {
  other,
  /// Of a kernel or a graph.
  launch,
  blocking_copy,
  async_copy,
  synchronization,
  /// Asks whether a stream or an event is done.
  query,
  /// Makes a stream, not the host, wait for an event.
  stream_wait,
  allocation,
  /// Loads code that the program was linked with.
  library_loading,
  /// Loads code that the program has just made or read.
  module_loading,
  begin_capture,
  end_capture,
};

/// Of a CUDA runtime, CUDA driver or HIP call.
CallKind call_kind(std::string_view name);

}  // namespace kerf
