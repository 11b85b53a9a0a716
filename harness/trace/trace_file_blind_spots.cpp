#include "harness/trace/trace_file_blind_spots.hpp"

#include <algorithm>

namespace kerf::trace_file {
namespace {

constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();

/// What holds for a later spot also holds for those before it.
void carry_least_back(std::vector<std::int64_t>& values) {
  for (std::size_t i = values.size() - 1; i > 0; --i)
    values[i - 1] = std::min(values[i - 1], values[i]);
}

}  // namespace

void cover_queued_work(Trace& trace) {
  auto& spots = trace.blind_spots;
  if (spots.empty()) return;
  std::ranges::sort(spots, {}, &BlindSpot::end_ns);
  // For each spot: the first call after it, and the first sign that the queue has drained.
  std::vector<std::int64_t> first_correlation(spots.size(), kNever);
  std::vector<std::int64_t> drained_ns(spots.size(), kNever);
  for (const ApiCall& call : trace.calls) {
    const auto ended =
        std::ranges::upper_bound(spots, call.start_ns, {}, &BlindSpot::end_ns) - spots.begin();
    if (ended == 0) continue;
    first_correlation[ended - 1] =
        std::min<std::int64_t>(first_correlation[ended - 1], call.correlation);
    if ((*trace.names)[call.name].ends_with("Synchronize")) {
      drained_ns[ended - 1] = std::min(drained_ns[ended - 1], call.end_ns);
    }
  }
  carry_least_back(first_correlation);
  for (const GpuOp& op : trace.ops) {
    const auto ended = std::ranges::upper_bound(first_correlation, std::int64_t{op.correlation}) -
                       first_correlation.begin();
    if (ended > 0 && op.start_ns != 0)
      drained_ns[ended - 1] = std::min(drained_ns[ended - 1], op.start_ns);
  }
  carry_least_back(drained_ns);
  for (std::size_t i = 0; i < spots.size() && drained_ns[i] != kNever; ++i) {
    spots[i].end_ns = std::max(spots[i].end_ns, drained_ns[i]);
  }
}

}  // namespace kerf::trace_file
