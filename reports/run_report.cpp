#include "reports/run_report.hpp"

#include <fmt/format.h>

#include <limits>

#include "reports/json.hpp"

namespace kerf {

std::string to_string(const Scalar& scalar) {
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, scalar.value);
}

std::string named_params(const CaseResult& result) {
  const auto prefix = fmt::format("{}/{}/{}/", result.workload, result.variant, result.precision);
  return result.id.starts_with(prefix) ? result.id.substr(prefix.size()) : "";
}

void to_json(Json& json, const Scalar& value) {
  std::visit([&](const auto& held) { json = held; }, value.value);
}

void from_json(const Json& json, Scalar& value) {
  if (json.is_number_integer()) {
    value.value = json.get<std::int64_t>();
  } else if (json.is_number()) {
    value.value = json.get<double>();
  } else {
    value.value = json.get<std::string>();
  }
}

void to_json(Json& json, const Output& value) {
  json = value.values.size() == 1 ? Json(value.values.front()) : Json(value.values);
}

void from_json(const Json& json, Output& value) {
  value.values.clear();
  // Strict JSON has no NaN, so one is written as null.
  for (const auto& item : json.is_array() ? json : Json::array({json})) {
    value.values.push_back(item.is_null() ? std::numeric_limits<double>::quiet_NaN()
                                          : item.get<double>());
  }
}

KERF_JSON_ENUM(Status, "ok", "failed", "skipped")
KERF_JSON_ENUM(Processor, "cpu", "gpu", "unknown")
KERF_JSON_ENUM(SkipCause, "no_gpu", "benchmark")
KERF_JSON_RECORD(Timing, median, low, high, samples, noise, process_medians)
KERF_JSON_RECORD(CheckResult, passed, error, tolerance, method)
KERF_JSON_RECORD(Accuracy, against, values, of_values, not_finite, relative_l2, max_abs, median_abs,
                 note)
KERF_JSON_RECORD(Throughput, unit, units_per_s, flops_per_s, bytes_per_s, flops_share, memory_share,
                 fits_in_l2)
KERF_JSON_RECORD(Conditions, min_sm_clock_mhz, max_sm_clock_mhz, memory_clock_mhz, throttling,
                 shared, unjoined_stream)
KERF_JSON_RECORD(CaseResult, id, workload, variant, precision, processor, params, status, reason,
                 skip_cause, time_ns, check, accuracy, outputs, throughput, conditions, kernels,
                 ranges, peak_device_bytes, timeline, findings, health)
KERF_JSON_RECORD(Build, compiler, fast_math)
KERF_JSON_RECORD(Shard, index, count, all_cases)
KERF_JSON_RECORD(RunReport, created, commit, complete, filter, shard, plan_digest, machine, build,
                 ceilings, cases, traces, notes)

}  // namespace kerf
