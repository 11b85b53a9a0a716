#pragma once

#include <functional>
#include <vector>

#include "reports/run_report.hpp"

namespace kerf {

/// The thing being timed. Both are replaced by fakes in tests.
struct Subject {
  /// Runs one invocation, and gives its time in ns.
  std::function<double()> invoke;
  /// A wall clock in seconds. It also sees what happens between invocations, such as resetting.
  std::function<double()> now_s;
};

/// Invokes once for loading and compiling, then until times stop changing or `max_time_s` is up.
void warm_up(const Subject& subject, double max_time_s);

/// Samples until the median is known to 0.2%, or `max_time_s` is up; always at least three times.
Timing sample(const Subject& subject, double max_time_s);

/// One process's Timing. The interval is between order statistics, so it assumes no distribution.
Timing summarize(std::vector<double> samples_ns);

}  // namespace kerf
