#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/trace/names.hpp"
#include "reports/diagnosis.hpp"

namespace kerf {

/// Index into Trace::processes.
using ProcessId = std::uint16_t;
inline constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

/// `graph` is a graph traced whole: busy time with no records of its nodes.
enum class OpKind : std::uint8_t { kernel, memcpy, memset, graph };
enum class Direction : std::uint8_t { unknown, h2d, d2h, d2d, p2p, h2h };
/// Of the host's side of a copy. `managed` marks a unified-memory migration.
enum class MemoryKind : std::uint8_t { unknown, pageable, pinned, device, managed };

/// What many launches of a kernel have in common.
struct Launch {
  std::optional<std::array<std::int64_t, 3>> grid;
  std::optional<std::array<std::int64_t, 3>> block;
  std::optional<int> registers;
  std::optional<std::int64_t> shared_bytes;
  std::optional<std::int64_t> local_bytes;
  std::optional<double> theoretical_occupancy;
  std::optional<std::string> occupancy_limiter;
  /// Blocks that one SM holds at once.
  std::optional<int> blocks_per_sm;
  /// The kernel may launch children from the device, which no tracer records.
  bool launches_children = false;
  auto operator<=>(const Launch&) const = default;
};

struct GpuOp {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  /// Of a copy or memset; -1 if the source does not say.
  std::int64_t bytes = -1;
  /// With `process`, names the call that launched this; 0 if none. One call may own many.
  std::uint32_t correlation = 0;
  /// A kernel's, mangled or not, as the source has it.
  NameId name = 0;
  /// Index into Trace::launches, or kNone.
  std::uint32_t launch = kNone;
  std::uint32_t stream = 0;
  ProcessId process = 0;
  std::uint16_t device = 0;
  OpKind kind = OpKind::kernel;
  Direction direction = Direction::unknown;
  MemoryKind memory = MemoryKind::unknown;
};

/// A runtime or driver call, without its version suffix. A driver call nested in a runtime call
/// of the same correlation is left out.
struct ApiCall {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::uint32_t correlation = 0;
  NameId name = 0;
  std::uint32_t thread = 0;
  ProcessId process = 0;
};

/// `nested` is push/pop or a Kineto annotation; `free` is start/end, which need not nest;
/// `operation` is a framework's own span, such as Kineto's cpu_op.
enum class RangeKind : std::uint8_t { nested, free, operation };

struct TraceRange {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  NameId name = 0;
  NameId domain = 0;
  /// The thread that opened it.
  std::uint32_t thread = 0;
  ProcessId process = 0;
  RangeKind kind = RangeKind::nested;
};

enum class OverheadKind : std::uint8_t { profiler, module_loading, compilation, queue_full };

/// Host time that the driver or the profiler reports as its own.
struct Overhead {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  /// kNone if it holds for every thread.
  std::uint32_t thread = kNone;
  ProcessId process = 0;
  OverheadKind kind = OverheadKind::profiler;
};

enum class HostState : std::uint8_t { computing, file_io, mpi, asleep };

/// What a host thread was doing at one instant. It stands for the sampling period around it.
struct HostSample {
  std::int64_t time_ns = 0;
  /// The function that a person would look for, or 0 if it is not known.
  NameId function = 0;
  /// The program's own function that called it, or 0.
  NameId caller = 0;
  std::uint32_t thread = 0;
  ProcessId process = 0;
  HostState state = HostState::computing;
};

/// Device memory taken, or with negative `bytes` given back.
struct Allocation {
  std::int64_t time_ns = 0;
  std::int64_t bytes = 0;
  ProcessId process = 0;
  std::uint16_t device = 0;
};

/// Hardware counters of one launch, from a counters pass.
struct CountedLaunch {
  /// The host's clock at the launch call, which places it in the pass's ranges.
  std::int64_t time_ns = 0;
  std::optional<std::int64_t> duration_ns;
  NameId name = 0;
  std::uint32_t launch = kNone;
  ProcessId process = 0;
  std::uint16_t device = 0;
  std::optional<double> achieved_occupancy;
  Counters counters;
};

/// A stretch in which records were lost or not taken. It is unobserved, never idle.
struct BlindSpot {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  ProcessId process = 0;
};

struct TraceDevice {
  std::uint16_t index = 0;
  Gpu gpu;
  /// Equal in two traces when they used the same physical GPU, and otherwise meaningless.
  std::optional<std::string> identity;
};

struct TraceProcess {
  std::int64_t pid = 0;
  std::optional<int> rank;
  /// When the process began and ended, where the source shows it.
  std::optional<std::int64_t> start_ns;
  std::optional<std::int64_t> end_ns;
};

/// The records of one input file, in no particular order. Times are ns on one clock: since the
/// Unix epoch where the source allows, so that the traces of several ranks line up.
struct Trace {
  /// The file's name, for messages.
  std::string source;
  /// Shared, so that a slice of a trace is cheap.
  std::shared_ptr<Names> names = std::make_shared<Names>();
  std::vector<TraceProcess> processes;
  std::vector<TraceDevice> devices;
  std::optional<std::string> driver;
  std::optional<std::string> cuda;
  /// The version of the CUPTI that recorded it.
  std::optional<std::string> cupti;
  std::vector<Launch> launches;
  std::vector<GpuOp> ops;
  std::vector<ApiCall> calls;
  std::vector<TraceRange> ranges;
  std::vector<Overhead> overheads;
  std::vector<HostSample> samples;
  std::int64_t sample_period_ns = 0;
  std::vector<Allocation> allocations;
  std::vector<CountedLaunch> counted;
  std::vector<BlindSpot> blind_spots;
  /// Records that the source says it lost. Zero stamps and skew are left for the analysis to count.
  std::int64_t dropped = 0;
  /// The trace ends before its program did.
  bool cut = false;
  /// Why tracing or counting failed, in words for the user.
  std::vector<std::string> problems;
};

}  // namespace kerf
