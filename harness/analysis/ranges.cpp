#include "harness/analysis/ranges.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "harness/analysis/idle_gaps.hpp"
#include "reports/format.hpp"

namespace kerf {
namespace {

/// The scope's own ranges, and those that lie inside them.
std::vector<std::uint32_t> ranges_in(const Scope& scope) {
  const RangeTree& tree = scope.index->tree();
  if (scope.ranges.empty()) return tree.ranges();
  std::vector<std::uint32_t> inside;
  const PathId own = tree.path_of(scope.ranges.front());
  for (const auto& [process, windows] : scope.windows()) {
    for (const Interval window : windows) {
      for (const std::uint32_t range : tree.opened_during(window, process)) {
        const PathId path = tree.path_of(range);
        const bool encloses = path == scope.root || (path != own && tree.within(own, path));
        if (!encloses && scope.index->trace().ranges[range].end_ns <= window.end) {
          inside.push_back(range);
        }
      }
    }
  }
  return inside;
}

struct Launched {
  std::int64_t gpu_ns = 0;
  /// The last to end of the operations of each thread's last launch.
  const GpuOp* last = nullptr;
};

/// A start/end range holds the launches of any thread. A push/pop range holds its own thread's and,
/// on the main thread, those of workers that have no range.
Launched launched_in(const TraceIndex& index, const TraceRange& range) {
  Launched work;
  const auto& calls = index.trace().calls;
  const auto add = [&](const HostThread& thread) {
    const auto position = [&](std::int64_t time) {
      const auto start_of = [&](std::uint32_t i) { return calls[i].start_ns; };
      return std::ranges::lower_bound(thread.launches, time, {}, start_of) -
             thread.launches.begin();
    };
    const auto first = position(range.start_ns);
    const auto end = position(range.end_ns);
    if (first == end) return;
    work.gpu_ns += thread.gpu_ns_before[end] - thread.gpu_ns_before[first];
    const GpuOp* last = index.last_op_of(calls[thread.launches[end - 1]]);
    if (!work.last || last->end_ns > work.last->end_ns) work.last = last;
  };
  if (range.kind == RangeKind::free) {
    for (const HostThread* thread : index.threads(range.process)) add(*thread);
  } else {
    const HostProcess& process = index.process(range.process);
    add(index.thread_of(range));
    if (&index.thread_of(range) == process.main_thread) add(process.unlabelled);
  }
  return work;
}

}  // namespace

std::vector<RangeSummary> summarise_ranges(std::span<const Scope> scopes) {
  std::vector<RangeSummary> summaries;
  std::unordered_map<std::string, std::size_t> rows;
  for (const Scope& scope : scopes) {
    const TraceIndex& index = *scope.index;
    std::map<PathId, RangeSummary> by_path;
    for (const std::uint32_t i : ranges_in(scope)) {
      const TraceRange& range = index.trace().ranges[i];
      RangeSummary& sum = by_path[index.tree().path_of(i)];
      ++sum.count;
      sum.host_ns += time_of(range).length();
      sum.gpu_ns += launched_in(index, range).gpu_ns;
    }
    for (const auto& [path, sum] : by_path) {
      const auto [row, is_new] = rows.try_emplace(index.tree().text(path, scope.root), rows.size());
      if (is_new) summaries.push_back({row->first});
      summaries[row->second].count += sum.count;
      summaries[row->second].host_ns += sum.host_ns;
      summaries[row->second].gpu_ns += sum.gpu_ns;
    }
  }
  return summaries;
}

void find_unsynchronized_range(FindingContext& context) {
  struct Sum {
    std::int64_t host_ns = 0;
    std::int64_t gpu_ns = 0;
    /// From the end of each range to that of its work.
    Tally late;
    [[nodiscard]] std::int64_t hidden_ns() const { return gpu_ns - host_ns; }
  };
  const DeviceView& view = context.view;
  std::map<PathId, Sum> sums;
  for (const std::uint32_t i : ranges_in(*view.scope)) {
    const TraceRange& range = view.trace().ranges[i];
    const Launched work = launched_in(view.index(), range);
    if (!work.last || work.last->device != view.device) continue;
    Sum& sum = sums[view.index().tree().path_of(i)];
    sum.host_ns += time_of(range).length();
    sum.gpu_ns += work.gpu_ns;
    sum.late.add({range.end_ns, std::min(work.last->end_ns, view.extent().end)});
  }
  std::erase_if(sums, [&](const auto& entry) {
    const Sum& sum = entry.second;
    // A full launch queue holds the host back, so a long loop ends only somewhat early.
    return !context.matters(sum.hidden_ns()) || sum.late.count() == 0 ||
           sum.late.mean_ns() < kShortGapNs / 2.0;
  });
  if (sums.empty()) return;
  const auto worst = std::ranges::max_element(
      sums, {}, [](const auto& entry) { return entry.second.hidden_ns(); });
  // A timer goes around a whole loop, so the outermost range that hides about as much is the place.
  const auto& [path, sum] = *std::ranges::find_if(sums, [&](const auto& entry) {
    return view.index().tree().within(worst->first, entry.first) &&
           entry.second.hidden_ns() >= 0.9 * worst->second.hidden_ns();
  });
  context.add({.id = "unsynchronized_range",
               .where = context.places.range(path),
               .evidence = {{"host_ns", sum.host_ns},
                            {"gpu_ns", sum.gpu_ns},
                            {"mean_lag_ns", sum.late.mean_ns()}},
               .summary = fmt::format(
                   "A host timer around this range reads {} for {} of GPU work, which ends later.",
                   format_duration(sum.host_ns), format_duration(sum.gpu_ns)),
               .advice = "To time it, use CUDA events or synchronise before the timer stops."},
              sum.late);
}

}  // namespace kerf
