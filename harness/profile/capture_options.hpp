#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace kerf {

/// Counters disturb tracing, so one process does one or the other. Every mode records NVTX ranges;
/// `ranges` does nothing else, and never loads CUPTI.
enum class CaptureMode : std::uint8_t { trace, counters, ranges };

inline constexpr const char* kCountersNotPermitted =
    "they are not permitted; run as root (in a container, with --cap-add SYS_ADMIN), or load the "
    "nvidia module with NVreg_RestrictProfilingToAdminUsers=0";

/// What the capture library does in a program. Each process that uses CUDA writes one trace.
struct CaptureOptions {
  /// Must exist.
  std::filesystem::path folder;
  /// Traces are named PREFIX-[rankN-]PID-RANDOM.kerf.
  std::string prefix = "trace";
  CaptureMode mode = CaptureMode::trace;
  /// Samples what the threads that launch GPU work are doing.
  bool sample_host = false;
  /// Writes everything out whenever a top-level push/pop range closes, so that it outlives a crash.
  bool flush_after_ranges = false;

  /// Takes GPU work only while an NVTX range of this name is open; empty for no such condition.
  std::string range;
  /// Takes GPU work only between cudaProfilerStart and cudaProfilerStop.
  bool profiler_api = false;
  /// Takes GPU work only from this long after the process first uses CUDA or NVTX.
  std::int64_t delay_ns = 0;
  /// And then only for this long; 0 for no limit.
  std::int64_t duration_ns = 0;

  /// Counts only kernels whose demangled name holds a match of this extended regular expression.
  std::string kernel_filter;
  /// Counts this many launches of each kernel: in all or, with `range`, each time that it opens.
  std::int64_t launch_limit = 3;
  /// Lets CUPTI run a counted kernel three times from saved memory, for flops and global traffic.
  bool replay = true;

  bool operator==(const CaptureOptions&) const = default;
};

/// The options as the environment variables through which they reach the capture library.
std::map<std::string, std::string> option_variables(const CaptureOptions& options);
/// The options in this process's environment, if there are any.
std::optional<CaptureOptions> options_from_environment();

/// The rank that mpirun, srun or torchrun gave this process.
std::optional<int> launcher_rank();
/// How many ranks the launcher started.
std::optional<int> launcher_size();

}  // namespace kerf
