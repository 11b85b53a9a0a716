#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/protocol/messages.hpp"

// From a request for a workload to its cases. kerf and a suite that runs alone both use it, so
// that they agree on ids.

namespace kerf::protocol {

inline constexpr std::size_t kCaseLimit = 10'000;

/// A workload's cases as someone asked for them. An empty list means all.
struct Sweep {
  const WorkloadSpec* workload = nullptr;
  std::vector<std::string> variants;
  std::vector<std::string> precisions;
  std::map<std::string, std::vector<Scalar>> params;
};

/// The parameter that every workload has: hot or cold.
const ParamSpec& cache_param();

// These throw InputError with the cause and the way out; the caller adds the place.
const WorkloadSpec& find_workload(const SuiteSpec& suite, const std::string& name);
const VariantSpec& find_variant(const WorkloadSpec& workload, const std::string& name);
const ParamSpec& find_param(const WorkloadSpec& workload, const std::string& name);
/// `value` in the parameter's own type, if it is of that type and in range.
Scalar admit(const ParamSpec& param, const Scalar& value);

/// Every workload that runs by default, with its defaults.
std::vector<Sweep> default_sweeps(const SuiteSpec& suite);

/// Applies "NAME=VALUE,VALUE" to the sweeps whose workload has that parameter. An integer may be
/// written 2^20. Of named choices each workload takes those that it has, and with none has no
/// cases.
void override_param(std::vector<Sweep>& sweeps, const std::string& assignment);

/// Cases with the same parameters come together, so that they share a reference answer.
std::vector<PlannedCase> expand(const Sweep& sweep);

}  // namespace kerf::protocol
