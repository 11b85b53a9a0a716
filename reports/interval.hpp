#pragma once

#include <vector>

#include "reports/run_report.hpp"

// Intervals across processes. Samples inside one process share its luck, so each process counts
// once, as the logarithm of its median.

namespace kerf {

/// The relative spread between processes that is assumed where too few ran to measure it.
inline constexpr double kAssumedDrift = 0.025;
/// From this many processes on, the measured spread stands alone.
inline constexpr int kEnoughProcesses = 5;
/// Timers tick, so processes can agree exactly. No smaller spread than this is believed.
inline constexpr double kLeastDrift = 0.001;

struct ConfidenceInterval {
  double low = 0;
  double high = 0;
};

/// The value that Student's t exceeds with probability `tail`.
double t_quantile(double degrees_of_freedom, double tail);

/// The 95% interval of a time, from one or more process medians. It always holds their median.
ConfidenceInterval process_interval(const std::vector<double>& process_medians);

/// The logarithm of a time, and what its processes say of how well it is known.
struct LogTime {
  double mean = 0;
  /// The variance of `mean` as measured, which is 0 for one process.
  double measured_variance = 0;
  /// The same, with kAssumedDrift standing in for each process short of kEnoughProcesses.
  double variance = 0;
  double degrees_of_freedom = 0;
  /// Slow strays that were left out.
  int outliers = 0;
};

/// The times must be positive, here and below.
LogTime log_time(const Timing& timing);

/// One time over another, by Welch's t.
class TimeRatio {
 public:
  TimeRatio(const Timing& numerator, const Timing& denominator);

  /// The ratio of the medians.
  [[nodiscard]] double value() const { return value_; }
  /// Each end is wrong with probability `tail`. It always holds `value`.
  [[nodiscard]] ConfidenceInterval interval(double tail = 0.025) const;
  /// The upper end, from drift alone: the scatter of a lone process's samples is left out.
  [[nodiscard]] double drift_bound(double tail) const;

  [[nodiscard]] const LogTime& numerator() const { return numerator_; }
  [[nodiscard]] const LogTime& denominator() const { return denominator_; }

 private:
  [[nodiscard]] ConfidenceInterval ends(double tail, double variance) const;

  double value_;
  LogTime numerator_;
  LogTime denominator_;
  double scatter_variance_;
};

}  // namespace kerf
