#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "reports/comparison.hpp"
#include "reports/json_fwd.hpp"

namespace kerf {

struct HistoryPoint {
  /// The commit, or the name of its file or folder if the results hold none.
  std::string commit;
  double median_ns = 0;
  /// 95%, across processes.
  double low_ns = 0;
  double high_ns = 0;
  std::size_t processes = 0;
  /// The fitted time, without the noise.
  double level_ns = 0;
};

/// A step if `to` is `from + 1`, else a creep over several commits.
struct HistoryChange {
  /// `slower` or `faster`.
  Verdict verdict = Verdict::slower;
  /// Indices into the case's points: the last before the change, and the first with all of it.
  std::size_t from = 0;
  std::size_t to = 0;
  std::string from_commit;
  std::string to_commit;
  /// After over before, with its interval.
  double ratio = 1;
  double low = 1;
  double high = 1;
  /// What differs underneath between those two commits.
  std::vector<Change> reasons;
};

/// One case on one model of GPU.
struct CaseHistory {
  std::string id;
  std::optional<std::string> gpu;
  /// The last level against the first, unless the case has failed or vanished by the last commit.
  Verdict verdict = Verdict::same;
  std::optional<std::string> reason;
  double ratio = 1;
  /// The policy does not let it pass.
  bool blocks = false;
  /// Oldest first. A commit at which the case has no sound time has no point.
  std::vector<HistoryPoint> points;
  std::vector<HistoryChange> changes;
};

struct History {
  /// Oldest first.
  std::vector<std::string> commits;
  std::vector<CaseHistory> cases;
  std::vector<std::string> notes;
};

KERF_DECLARE_JSON(HistoryPoint);
KERF_DECLARE_JSON(HistoryChange);
KERF_DECLARE_JSON(CaseHistory);
KERF_DECLARE_JSON(History);

}  // namespace kerf
