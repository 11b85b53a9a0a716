#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "reports/results/results.hpp"

namespace kerf {

/// The name of the GPU, or empty.
std::string gpu_model(const RunReport& report);

/// Adds the cases for which one of `files` has a mean but no median.
void add_mean_only(const std::vector<Results>& files, std::set<std::string>& ids);

/// Joins the files' processes into one report for each model of GPU. Files that name none join the
/// only model, if there is just one. The cases in `by_mean` take each process's mean.
///
/// A wrong answer, no time or a time of zero becomes a failure. A case has the worst status that
/// any file gives it, and `time_ns` from those in which it was sound. Throws InputError if files
/// give one id different parameters.
std::map<std::string, RunReport> pool(const std::vector<Results>& files,
                                      const std::set<std::string>& by_mean);

/// How two cases with one id differ in what they ran, if they do. A parameter that only one of
/// them has is no difference, so that a new one breaks no baseline.
std::optional<std::string> conflict(const CaseResult& a, const CaseResult& b);

/// Another process used the GPU while the case was timed.
bool was_shared(const CaseResult& result);

}  // namespace kerf
