#pragma once

#include <set>
#include <string>
#include <vector>

#include "harness/gate/compare.hpp"
#include "reports/id_filter.hpp"

namespace kerf {

/// Which of the base's cases the new side's runs were asked to measure. The others have not
/// vanished. NVBench's options say less than a filter does, so they excuse a case only if the base
/// was run with others.
class Request {
 public:
  Request(const Side& base, const Side& next);

  [[nodiscard]] bool some_devices() const { return some_devices_; }
  /// For a case that the new side lacks.
  [[nodiscard]] bool includes(const CaseResult& result) const;

 private:
  bool some_benchmarks_ = false;
  bool some_axes_ = false;
  bool some_devices_ = false;
  std::set<std::string> workloads_;
  std::set<std::string> sharded_;
  std::vector<IdFilter> filters_;
};

}  // namespace kerf
