#include "reports/comparison.hpp"

#include <fmt/format.h>

#include "reports/json.hpp"

namespace kerf {

KERF_JSON_ENUM(Verdict, "skipped", "new", "same", "faster", "inconclusive", "missing", "failed",
               "slower")
KERF_JSON_RECORD(Change, id, where, base_value, new_value, text)
KERF_JSON_RECORD(SideTime, median_ns, process_medians, outliers)
KERF_JSON_RECORD(ComparedCase, id, verdict, blocks, reason, ratio, low, high, upper_bound,
                 threshold, accepted, base_time, new_time, changes)
KERF_JSON_RECORD(ComparedSide, name, commit, machine)
KERF_JSON_RECORD(Comparison, verdict, base_side, new_side, changes, cases, notes)

std::string to_string(Verdict verdict) { return Json(verdict).get<std::string>(); }

std::string format_change(double ratio) {
  if (ratio >= 100 || ratio < 0.01) return fmt::format("{:.3g}x", ratio);
  if (ratio >= 2) return fmt::format("{:.2f}x", ratio);
  return fmt::format("{:+.1f}%", (ratio - 1) * 100);
}

}  // namespace kerf
