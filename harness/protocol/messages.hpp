#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reports/run_report.hpp"

// kerf starts a suite with kServeFlag and a Plan on its standard input. The suite answers with one
// Message a line on descriptor kChannel: `suite`, then `ready`, then `start` and `outcome` for
// each case. It exits after a case that fails, since the fault may have ruined its CUDA context.

namespace kerf::protocol {

inline constexpr int kVersion = 1;
inline constexpr int kChannel = 3;
inline constexpr std::string_view kServeFlag = "--kerf-serve";

inline constexpr double kDefaultMaxTimeSeconds = 0.2;

enum class ValueType : std::uint8_t { integer, real, text };

struct ParamSpec {
  std::string name;
  ValueType type = ValueType::integer;
  std::vector<Scalar> defaults;
  std::string summary;
  std::optional<double> min;
  std::optional<double> max;
  std::vector<std::string> choices;
};

struct VariantSpec {
  std::string name;
  std::string summary;
  Processor processor = Processor::gpu;
  std::vector<std::string> precisions;
  std::vector<std::string> parent_kernels;
};

struct WorkloadSpec {
  std::string name;
  std::string summary;
  bool by_default = true;
  std::vector<ParamSpec> params;
  std::vector<VariantSpec> variants;
};

struct SuiteSpec {
  int version = kVersion;
  Build build;
  std::vector<WorkloadSpec> workloads;
};

struct PlannedCase {
  std::string id;
  std::string workload;
  std::string variant;
  std::string precision;
  Processor processor = Processor::gpu;
  /// Those that the config names, and the defaults of the rest; the suite derives any others.
  std::map<std::string, Scalar> params;

  /// An adopted Google Benchmark has neither a variant nor a precision, and may not need the GPU.
  [[nodiscard]] bool adopted() const { return variant.empty(); }
};

/// `describe` stops after the `suite` message, and so does not start CUDA.
enum class Pass : std::uint8_t { describe, check, time, trace, count, once };

struct Plan {
  Pass pass = Pass::describe;
  /// With none, CUDA is not started.
  std::optional<int> device;
  /// `device` is a local rank, which wraps around the GPUs that the process sees.
  bool wrap_device = false;
  double max_time_s = 0;
  /// Where the check pass leaves each case's answer. Empty if no answers are wanted.
  std::string answer_folder;
  /// Stop after `ready` if any case is refused.
  bool all_or_none = false;
  std::vector<PlannedCase> cases;
};

/// A case that cannot run as it was asked for.
struct Refusal {
  std::string id;
  /// Empty if no one parameter is at fault.
  std::string param;
  std::string problem;
};

/// Names one physical GPU, so it never goes into a report.
struct GpuAddress {
  std::string pci_bus_id;
  /// As CUDA_VISIBLE_DEVICES takes it.
  std::string uuid;
};

struct Ready {
  Machine machine;
  /// Why there is no GPU, if one was asked for.
  std::optional<std::string> no_gpu;
  std::optional<GpuAddress> gpu;
  /// Every resolved parameter, by case id.
  std::map<std::string, std::map<std::string, Scalar>> params;
  std::vector<Refusal> refusals;
};

struct DeclaredWork {
  double flops = 0;
  double bytes = 0;
  double units = 0;
  std::string unit;
};

/// A file of doubles: the answer, or an even sample of it.
struct AnswerFile {
  std::string path;
  std::int64_t of_values = 0;
  std::optional<std::string> note;
};

/// What one pass learnt of one case.
struct Outcome {
  std::string id;
  Status status = Status::ok;
  std::optional<std::string> reason;
  std::optional<SkipCause> skip_cause;
  std::optional<Timing> time_ns;
  std::optional<Conditions> conditions;
  std::optional<DeclaredWork> work;
  std::optional<CheckResult> check;
  std::optional<AnswerFile> answer;
  std::map<std::string, Output> outputs;
};

/// Holds one of its fields.
struct Message {
  std::optional<SuiteSpec> suite;
  std::optional<Ready> ready;
  std::optional<std::string> start;
  std::optional<Outcome> outcome;
};

/// The value of --device: a GPU's index, or none for "cpu". Throws InputError.
std::optional<int> parse_device(const std::string& text);

/// The reason given for a case that failed its check.
std::string wrong_answer(const CheckResult& check);

std::string encode(const Plan& plan);
std::string encode(const Message& message);
Plan decode_plan(std::string_view text);
/// Throws InputError for a suite that speaks a later version.
Message decode_message(std::string_view line);

}  // namespace kerf::protocol
