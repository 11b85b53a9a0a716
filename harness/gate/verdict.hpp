#pragma once

#include <cstddef>

#include "harness/gate/policy.hpp"
#include "reports/comparison.hpp"
#include "reports/run_report.hpp"

namespace kerf {

/// The chance that a whole comparison calls some case slower that is not.
inline constexpr double kFalseAlarmRate = 0.01;
/// A case passes only if it rules out this slowdown, or its threshold if that is larger.
inline constexpr double kRuledOut = 0.10;

/// When `kerf ab` looks at its results: after 5 processes a side, then at each half as many again.
struct Look {
  std::size_t processes = 0;
  /// Its part of the false-alarm rate. The parts of all looks sum to 1.
  double share = 0;
};

/// The first look that has at least this many processes.
Look look_at(std::size_t processes);

/// What a comparison's cases have in common.
struct Rules {
  const Policy& policy;
  std::optional<std::string> base_commit;
  /// The chance of a false alarm that one case may take.
  double tail = kFalseAlarmRate;
  /// The cases were looked at again and again, as their processes came in.
  bool sequential = false;
  /// The base was cut off, so a case that it lacks need not be new.
  bool base_cut = false;
};

/// Both sides have a time for it. The cases here and below are pooled, and null if absent.
bool is_comparable(const CaseResult* base, const CaseResult* next);

/// At least one of the two is not null. `other_cpu`: the sides' machines have different CPUs.
ComparedCase judge(const CaseResult* base, const CaseResult* next, const Rules& rules,
                   bool other_cpu = false);

}  // namespace kerf
