#include "reports/history.hpp"

#include "reports/json.hpp"

namespace kerf {

KERF_JSON_RECORD(HistoryPoint, commit, median_ns, low_ns, high_ns, processes, level_ns)
KERF_JSON_RECORD(HistoryChange, verdict, from, to, from_commit, to_commit, ratio, low, high,
                 reasons)
KERF_JSON_RECORD(CaseHistory, id, gpu, verdict, reason, ratio, blocks, points, changes)
KERF_JSON_RECORD(History, commits, cases, notes)

}  // namespace kerf
