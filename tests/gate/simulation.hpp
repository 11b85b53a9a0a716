#pragma once

#include <vector>

#include "harness/gate/compare.hpp"

namespace kerf::test {

/// A sound case with these process medians.
CaseResult timed(const std::string& id, const std::vector<double>& process_medians);
Side side_of(std::vector<CaseResult> cases);

/// Samples have 1% of skewed noise, and 2% of them are up to three times too slow.
struct Scenario {
  int cases = 30;
  int processes = 5;
  /// The standard deviation between processes.
  double drift = 0.005;
  /// Of the first case. In a history it is spread over `steps` commits in the middle.
  double slowdown = 0;
  /// The share of whole processes that are 5% to 50% too slow.
  double stray_processes = 0;
  int commits = 20;
  int steps = 1;
};

/// Shares of all trials.
struct Rates {
  /// The exit code was not 0.
  double not_passed = 0;
  /// An unchanged case was called slower; in a history, was given a change.
  double false_alarm = 0;
  /// The first case was called slower, or let pass.
  double caught = 0;
  double first_passed = 0;
  /// A history gave the first case one change: a step at its commit, or a creep within five.
  double placed = 0;
  /// The mean for each case, on each side.
  double processes = 0;
};

// Each is seeded, and goes through the code that the command of its name does.
Rates simulate_compare(const Scenario& scenario, int trials);
Rates simulate_ab(const Scenario& scenario, int trials);
Rates simulate_history(const Scenario& scenario, int trials);

}  // namespace kerf::test
