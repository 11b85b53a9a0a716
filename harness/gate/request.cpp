#include "harness/gate/request.hpp"

#include <algorithm>

namespace kerf {

Request::Request(const Side& base, const Side& next) {
  const auto narrowed = [&](std::string Selection::*option) {
    return std::ranges::all_of(next.files, [&](const Results& file) {
      return !(file.selection.*option).empty() &&
             std::ranges::any_of(base.files, [&](const Results& other) {
               return other.selection.*option != file.selection.*option;
             });
    });
  };
  some_benchmarks_ = narrowed(&Selection::benchmarks);
  some_axes_ = narrowed(&Selection::axes);
  some_devices_ = narrowed(&Selection::devices);
  std::set<std::optional<std::string>> patterns;
  for (const Results& file : next.files) {
    patterns.insert(file.report.filter);
    for (const CaseResult& result : file.report.cases) workloads_.insert(result.workload);
  }
  for (const auto& pattern : patterns) filters_.push_back(id_filter(pattern));
  // A folder stands for the whole run, so a shard that it lacks is missed.
  if (!next.is_folder && next.files.size() == 1) {
    if (const auto& shard = next.files.front().report.shard)
      sharded_.insert(shard->all_cases.begin(), shard->all_cases.end());
  }
}

bool Request::includes(const CaseResult& result) const {
  if (sharded_.contains(result.id)) return false;
  if (workloads_.contains(result.workload) ? some_axes_ : some_benchmarks_) return false;
  if (some_devices_ && result.id.find(" (card ") != std::string::npos) return false;
  return std::ranges::any_of(filters_, [&](const IdFilter& keeps) { return keeps(result.id); });
}

}  // namespace kerf
