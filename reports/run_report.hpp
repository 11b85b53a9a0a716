#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "reports/diagnosis.hpp"
#include "reports/json_fwd.hpp"
#include "reports/machine.hpp"

namespace kerf {

enum class Status : std::uint8_t { ok, failed, skipped };
/// `unknown` is a program on a machine with a GPU, until a trace shows whether it used it.
enum class Processor : std::uint8_t { cpu, gpu, unknown };
enum class SkipCause : std::uint8_t { no_gpu, benchmark };

/// A parameter's value.
struct Scalar {
  std::variant<std::int64_t, double, std::string> value;
  bool operator==(const Scalar&) const = default;
};

/// As it stands in a case's id.
std::string to_string(const Scalar& scalar);

/// A result such as `iterations` or `last_state`. In JSON, one value is a number and not a list.
struct Output {
  std::vector<double> values;
};

/// One whole invocation, untraced, in ns.
struct Timing {
  /// The median of `process_medians`.
  double median = 0;
  /// 95%, across processes; with one process, across its samples.
  double low = 0;
  double high = 0;
  std::int64_t samples = 0;
  /// The spread of samples within a process: a robust standard deviation over the median.
  std::optional<double> noise;
  std::vector<double> process_medians;
};

struct CheckResult {
  bool passed = false;
  /// Null when the answer was not finite.
  std::optional<double> error;
  double tolerance = 0;
  /// The norm, and the sample or number of steps if not all were checked.
  std::string method;
};

/// How far this case's whole answer lies from that of its fp64 twin.
struct Accuracy {
  std::string against;
  std::int64_t values = 0;
  /// More than `values` when an even sample of a large answer was compared.
  std::int64_t of_values = 0;
  /// Values that are NaN or infinite on either side; the norms leave them out.
  std::int64_t not_finite = 0;
  std::optional<double> relative_l2;
  std::optional<double> max_abs;
  std::optional<double> median_abs;
  /// Why the error is large by nature (chaos), or why there is none (shapes differ).
  std::optional<std::string> note;
};

/// Declared work of one invocation over its median time.
struct Throughput {
  std::optional<std::string> unit;
  std::optional<double> units_per_s;
  std::optional<double> flops_per_s;
  std::optional<double> bytes_per_s;
  /// Shares of the ceilings measured on this device.
  std::optional<double> flops_share;
  std::optional<double> memory_share;
  /// The data fits in L2, so `memory_share` is of the L2 ceiling.
  std::optional<bool> fits_in_l2;
};

/// The state of the GPU while a case was timed, over all its processes.
struct Conditions {
  std::optional<int> min_sm_clock_mhz;
  std::optional<int> max_sm_clock_mhz;
  std::optional<int> memory_clock_mhz;
  /// power_cap, thermal, hardware_slowdown or power_brake.
  std::vector<std::string> throttling;
  /// Another process used the GPU.
  std::optional<bool> shared;
  /// The body left work on a stream that it did not join, so its time includes a wait for the
  /// device.
  bool unjoined_stream = false;
};

struct CaseResult {
  std::string id;
  std::string workload;
  std::string variant;
  std::string precision;
  Processor processor = Processor::gpu;
  std::map<std::string, Scalar> params;
  Status status = Status::ok;
  std::optional<std::string> reason;
  std::optional<SkipCause> skip_cause;
  std::optional<Timing> time_ns;
  std::optional<CheckResult> check;
  std::optional<Accuracy> accuracy;
  std::map<std::string, Output> outputs;
  std::optional<Throughput> throughput;
  std::optional<Conditions> conditions;
  // The rest comes from the traced pass, and describes one invocation.
  std::optional<std::vector<KernelSummary>> kernels;
  std::optional<std::vector<RangeSummary>> ranges;
  std::optional<std::int64_t> peak_device_bytes;
  std::optional<Timeline> timeline;
  std::optional<std::vector<Finding>> findings;
  std::optional<Health> health;
};

/// How the suite was compiled.
struct Build {
  std::optional<std::string> compiler;
  std::optional<bool> fast_math;
};

struct Shard {
  int index = 0;
  int count = 1;
  /// Every case of the whole run, in order, so that a merge can name what is missing.
  std::vector<std::string> all_cases;
};

struct RunReport {
  /// UTC, as 2027-01-02T11:22:54Z.
  std::string created;
  /// The commit measured, with "-dirty" after it if tracked files had changed.
  std::optional<std::string> commit;
  /// False while passes remain, so in the report of a run that was cut off.
  bool complete = true;
  /// The `--filter` that chose these cases.
  std::optional<std::string> filter;
  std::optional<Shard> shard;
  /// Of all that was asked for, so that results of different things are never pooled.
  std::string plan_digest;
  Machine machine;
  Build build;
  std::optional<Ceilings> ceilings;
  std::vector<CaseResult> cases;
  /// Relative to the report's folder.
  std::vector<std::string> traces;
  std::vector<std::string> notes;
};

/// What follows the precision in a case's id: "nx=64/ny=64".
std::string named_params(const CaseResult& result);

KERF_DECLARE_JSON(Status);
KERF_DECLARE_JSON(Processor);
KERF_DECLARE_JSON(SkipCause);
KERF_DECLARE_JSON(Scalar);
KERF_DECLARE_JSON(Output);
KERF_DECLARE_JSON(Timing);
KERF_DECLARE_JSON(CheckResult);
KERF_DECLARE_JSON(Accuracy);
KERF_DECLARE_JSON(Throughput);
KERF_DECLARE_JSON(Conditions);
KERF_DECLARE_JSON(CaseResult);
KERF_DECLARE_JSON(Build);
KERF_DECLARE_JSON(Shard);
KERF_DECLARE_JSON(RunReport);

}  // namespace kerf
