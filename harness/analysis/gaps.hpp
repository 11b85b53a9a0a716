#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/analysis/diagnose.hpp"

namespace kerf {

/// Why a device ran nothing. The last two are unobserved time, and the rest idle time.
enum class Cause : std::uint8_t {
  // Before the launch call: the program's own code, as far as samples tell it apart.
  host_code,
  file_io,
  mpi,
  asleep,
  // Before the launch call: other CUDA calls, and the profiler's own work.
  synchronization,
  copy_call,
  allocation,
  module_loading,
  other_call,
  profiler,
  // Inside it, and after it.
  launch,
  dependency,
  dispatch,
  unexplained,
  children,
  lost_records,
};
inline constexpr std::size_t kCauseCount = static_cast<std::size_t>(Cause::lost_records) + 1;

/// As it stands in `idle_by_cause`.
std::string_view to_string(Cause cause);
inline bool is_unobserved(Cause cause) { return cause >= Cause::children; }

/// A short gap under its main cause, or the part of a long gap that has one cause and one place.
struct Gap {
  /// On the trace's clock.
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  /// Index into TimelineGaps::places.
  std::uint32_t place = 0;
  Cause cause = Cause::unexplained;
};

struct TimelineGaps {
  /// Index into the traces.
  std::size_t trace = 0;
  std::uint16_t device = 0;
  /// The ends of the span, on the trace's clock. A finding's intervals count from `start_ns`.
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  /// In order of time.
  std::vector<Gap> gaps;
  /// A range path, a function, a call, or the operations on either side.
  std::vector<std::string> places;
};

/// One for each timeline that `diagnose` gives for the same arguments, in the same order.
std::vector<TimelineGaps> find_gaps(std::span<const Trace> traces,
                                    const DiagnoseOptions& options = {});

}  // namespace kerf
