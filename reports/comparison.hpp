#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reports/json_fwd.hpp"
#include "reports/machine.hpp"

namespace kerf {

/// From the least to the most serious. `added` is written "new".
enum class Verdict : std::uint8_t {
  skipped,
  added,
  same,
  faster,
  inconclusive,
  missing,
  failed,
  slower
};

std::string to_string(Verdict verdict);

/// Something that differs underneath a time.
struct Change {
  /// Such as kernel_time, spill, transfer, idle or driver.
  std::string id;
  /// The kernel, the direction of a copy or the cause of idle time.
  std::optional<std::string> where;
  std::optional<double> base_value;
  std::optional<double> new_value;
  /// The whole change, in words.
  std::string text;
};

/// One case on one side.
struct SideTime {
  double median_ns = 0;
  std::vector<double> process_medians;
  /// Slow strays among them, which the interval leaves out.
  int outliers = 0;
};

struct ComparedCase {
  std::string id;
  Verdict verdict = Verdict::same;
  /// It keeps the gate from passing. A policy can lift that without changing the verdict.
  bool blocks = false;
  /// Why it has this verdict, or why the policy lets it pass.
  std::optional<std::string> reason;
  /// New over base.
  std::optional<double> ratio;
  /// The interval of `ratio`, corrected for the number of cases.
  std::optional<double> low;
  std::optional<double> high;
  /// One-sided, 95% and uncorrected.
  std::optional<double> upper_bound;
  /// As a fraction.
  double threshold = 0;
  /// The slowdown that the policy accepts, as a fraction. The threshold counts from there.
  std::optional<double> accepted;
  std::optional<SideTime> base_time;
  std::optional<SideTime> new_time;
  /// The likeliest reason first.
  std::vector<Change> changes;
};

/// The ratio above which the case blocks.
inline double limit_of(const ComparedCase& compared) {
  return (1 + compared.accepted.value_or(0)) * (1 + compared.threshold);
}

struct ComparedSide {
  /// The file, folder or executable, without the folders above it.
  std::string name;
  std::optional<std::string> commit;
  std::optional<Machine> machine;
};

struct Comparison {
  /// The most serious verdict that blocks; with none, `faster` or `same`.
  Verdict verdict = Verdict::same;
  ComparedSide base_side;
  ComparedSide new_side;
  /// What differs between the machines or the builds, for all cases.
  std::vector<Change> changes;
  std::vector<ComparedCase> cases;
  std::vector<std::string> notes;
};

/// A ratio as a signed change: 1.021 is "+2.1%", and 3 is "3.00x".
std::string format_change(double ratio);

KERF_DECLARE_JSON(Verdict);
KERF_DECLARE_JSON(Change);
KERF_DECLARE_JSON(SideTime);
KERF_DECLARE_JSON(ComparedCase);
KERF_DECLARE_JSON(ComparedSide);
KERF_DECLARE_JSON(Comparison);

}  // namespace kerf
