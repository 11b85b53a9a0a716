#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/json_fwd.hpp"
#include "reports/machine.hpp"

namespace kerf {

struct Occupancy {
  std::optional<double> theoretical;
  std::optional<double> achieved;
  /// warps, registers, shared_memory or blocks.
  std::optional<std::string> limiter;
};

/// Hardware counters of one launch: the mean over the launches that were counted.
struct Counters {
  std::int64_t launches = 0;
  std::optional<double> dram_read_bytes;
  std::optional<double> dram_write_bytes;
  std::optional<double> local_memory_bytes;
  /// Global loads and stores as L1 sees them, whichever cache then serves them.
  std::optional<double> global_memory_bytes;
  /// Threads per executed instruction, of 32.
  std::optional<double> active_lanes;
  std::optional<double> fp32_flops;
  std::optional<double> fp64_flops;
};

/// All launches of one kernel.
struct KernelSummary {
  /// Short, and distinct within its report.
  std::string name;
  std::string full_name;
  std::int64_t count = 0;
  /// The sum over `count` launches.
  std::int64_t time_ns = 0;
  /// The launch shape in which most time was spent.
  std::optional<std::array<std::int64_t, 3>> grid;
  std::optional<std::array<std::int64_t, 3>> block;
  std::optional<int> registers;
  std::optional<std::int64_t> shared_bytes;
  std::optional<std::int64_t> local_bytes;
  /// Blocks in the grid over the blocks that the device holds at once.
  std::optional<double> waves;
  Occupancy occupancy;
  std::optional<Counters> counters;
};

struct RangeSummary {
  std::string path;
  std::int64_t count = 0;
  std::int64_t host_ns = 0;
  /// GPU time of the work launched inside the range.
  std::int64_t gpu_ns = 0;
};

struct Transfer {
  std::int64_t count = 0;
  std::optional<std::int64_t> bytes;
  std::int64_t time_ns = 0;
  std::optional<double> bytes_per_s;
  std::optional<double> pageable_share;
  /// Time in which no kernel hid these copies.
  std::int64_t exposed_ns = 0;
};

struct Transfers {
  Transfer h2d;
  Transfer d2h;
  Transfer d2d;
  Transfer p2p;
};

struct Timeline {
  /// Index into the report's traces.
  std::size_t trace = 0;
  int device = 0;
  std::optional<int> rank;
  std::int64_t span_ns = 0;
  std::int64_t busy_ns = 0;
  std::int64_t idle_ns = 0;
  std::int64_t unobserved_ns = 0;
  /// The part of `busy_ns` that is not this timeline's own work: another rank's on the same GPU,
  /// or work launched outside the range.
  std::int64_t other_work_ns = 0;
  std::int64_t largest_gap_ns = 0;
  std::int64_t kernel_count = 0;
  std::int64_t memcpy_count = 0;
  std::int64_t memset_count = 0;
  std::int64_t kernel_sum_ns = 0;
  /// Synchronisation calls that began in the span. Null if the trace has no calls.
  std::optional<std::int64_t> wait_count;
  std::map<std::string, std::int64_t> idle_by_cause;
  Transfers transfers;
};

struct Finding {
  std::string id;
  std::string where;
  std::optional<std::int64_t> saving_ns;
  /// Index into the report's timelines. Null when only counters were taken.
  std::optional<std::size_t> timeline;
  /// The largest places, as [start, end) in ns from the start of the timeline's span.
  std::vector<std::array<std::int64_t, 2>> intervals;
  std::map<std::string, double> evidence;
  /// What happens, in one sentence.
  std::string summary;
  std::string advice;
};

struct Health {
  std::int64_t dropped = 0;
  std::int64_t zero_stamped = 0;
  std::int64_t unmatched = 0;
  std::int64_t clock_skewed = 0;
  /// The trace ends before its program did.
  bool cut = false;
};

/// The whole run, around its GPU work.
struct Phases {
  std::optional<std::int64_t> before_ns;
  std::int64_t during_ns = 0;
  std::optional<std::int64_t> after_ns;
  /// The first part of `during_ns`, before the steady state.
  std::int64_t warm_up_ns = 0;
  /// Loading modules and compiling, in any phase.
  std::int64_t compilation_ns = 0;
  /// The share of the steady state in which the busiest device was not idle.
  std::optional<double> steady_busy_share;
  /// Where samples found the host for most of the time before and after.
  std::optional<std::string> before_function;
  std::optional<std::string> after_function;
};

/// One of several processes that work together.
struct RankLoad {
  std::optional<int> rank;
  /// Index into the report's timelines.
  std::size_t timeline = 0;
  /// The time in which its own work ran on a GPU, less that in collectives that wait for a peer.
  std::int64_t gpu_ns = 0;
  /// The time in which it did not wait for a peer.
  std::int64_t load_ns = 0;
  /// For peers that were slower at the time.
  std::int64_t waiting_ns = 0;
  bool slowest = false;
};

struct Diagnosis {
  std::optional<Machine> machine;
  std::vector<std::string> traces;
  /// The range to which everything below is limited.
  std::optional<std::string> range;
  /// As given with --parent-kernel, so that a page can draw the same timeline.
  std::vector<std::string> parent_kernels;
  std::optional<Phases> phases;
  std::vector<Timeline> timelines;
  std::vector<Finding> findings;
  std::vector<KernelSummary> kernels;
  std::vector<RangeSummary> ranges;
  std::vector<RankLoad> ranks;
  std::optional<std::int64_t> peak_device_bytes;
  Health health;
  /// What the reader should know: checks not made, and why.
  std::vector<std::string> notes;
};

KERF_DECLARE_JSON(Occupancy);
KERF_DECLARE_JSON(Counters);
KERF_DECLARE_JSON(KernelSummary);
KERF_DECLARE_JSON(RangeSummary);
KERF_DECLARE_JSON(Transfer);
KERF_DECLARE_JSON(Transfers);
KERF_DECLARE_JSON(Timeline);
KERF_DECLARE_JSON(Finding);
KERF_DECLARE_JSON(Health);
KERF_DECLARE_JSON(Phases);
KERF_DECLARE_JSON(RankLoad);
KERF_DECLARE_JSON(Diagnosis);

}  // namespace kerf
