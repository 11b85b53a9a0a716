#include "harness/export/tracks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <numeric>
#include <queue>

#include "harness/export/labels.hpp"

namespace kerf {
namespace {

struct Extent {
  std::int64_t start_ns = INT64_MAX;
  std::int64_t end_ns = INT64_MIN;

  void include(const auto& record) {
    start_ns = std::min(start_ns, record.start_ns);
    end_ns = std::max(end_ns, record.end_ns);
  }
};

/// A record stamped 0 has no place. A range may begin at 0 on a clock that is not the epoch's.
bool has_times(const auto& record) {
  constexpr bool kIsOp = std::is_same_v<decltype(record), const GpuOp&>;
  constexpr std::int64_t kYearNs = std::int64_t{365} * 86'400 * 1'000'000'000;
  const bool is_unset =
      record.start_ns == 0 && (kIsOp || record.end_ns == 0 || record.end_ns > kYearNs);
  return !is_unset && record.end_ns >= record.start_ns;
}

/// What is shown of each trace.
std::vector<Extent> windows_of(std::span<const Trace> traces, const Tracks& tracks, bool is_range) {
  std::vector<Extent> windows(traces.size());
  for (const auto& timeline : tracks.timelines) windows[timeline.trace].include(timeline);
  for (std::size_t t = 0; t < traces.size() && !is_range; ++t) {
    const auto include = [&](const auto& record) {
      if (has_times(record)) windows[t].include(record);
    };
    std::ranges::for_each(traces[t].calls, include);
    std::ranges::for_each(traces[t].ranges, include);
    for (const auto& process : traces[t].processes) {
      if (process.start_ns) windows[t].include(Extent{*process.start_ns, *process.start_ns});
    }
  }
  return windows;
}

/// Ranks of one job line up. Traces taken at different times each start at 0.
std::vector<std::int64_t> origins_of(const std::vector<Extent>& windows) {
  std::vector<std::size_t> order(windows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t t) { return windows[t].start_ns; });
  std::vector<std::int64_t> origins(windows.size());
  Extent together;
  for (const std::size_t t : order) {
    if (windows[t].start_ns > together.end_ns) together = {};
    together.include(windows[t]);
    origins[t] = together.start_ns;
  }
  return origins;
}

/// Lays out one trace.
class GroupBuilder {
 public:
  GroupBuilder(std::span<const Trace> traces, std::size_t index, Extent window, Labels& labels,
               Tracks& tracks)
      : trace_(traces[index]), index_(index), window_(window), labels_(labels), tracks_(tracks) {
    if (traces.size() > 1)
      suffix_ = ", " + std::filesystem::path(trace_.source).filename().string();
  }

  void add_device(std::size_t timeline_index) {
    const TimelineGaps& timeline = tracks_.timelines[timeline_index];
    SliceTrack idle{"idle", TrackKind::gaps};
    for (const Gap& gap : timeline.gaps) {
      add(idle, gap, timeline.gaps, labels_.of_gap(timeline_index, timeline, gap));
    }
    std::map<std::pair<ProcessId, std::uint32_t>, SliceTrack> streams;
    for (const GpuOp& op : trace_.ops) {
      if (op.device != timeline.device || !is_shown(op)) continue;
      add(streams[{op.process, op.stream}], op, trace_.ops, labels_.of_op(index_, op));
    }
    const auto device = std::ranges::find(trace_.devices, timeline.device, &TraceDevice::index);
    const auto model = device == trace_.devices.end() ? "" : device->gpu.name;
    TrackGroup group{
        fmt::format("GPU {}{}{}{}", timeline.device, model.empty() ? "" : ", ", model, suffix_),
        index_, timeline_index};
    keep(group, std::move(idle));
    for (auto& [key, track] : streams) {
      track.title = fmt::format("stream {}", key.second);
      if (streams.begin()->first.first != streams.rbegin()->first.first) {
        track.title += ", " + process_title(key.first);
      }
      keep(group, std::move(track));
    }
    tracks_.groups.push_back(std::move(group));
  }

  void add_processes() {
    // In each thread: ranges by RangeKind, then calls.
    constexpr std::array kTitles = {"ranges", "start/end ranges", "operators", "calls"};
    constexpr int kCalls = kTitles.size() - 1;
    std::map<ProcessId, std::map<std::pair<std::uint32_t, int>, SliceTrack>> processes;
    for (const TraceRange& range : trace_.ranges) {
      if (!is_shown(range)) continue;
      add(processes[range.process][{range.thread, static_cast<int>(range.kind)}], range,
          trace_.ranges, labels_.of_name(index_, range.name, Shade::range));
    }
    for (const ApiCall& call : trace_.calls) {
      if (!is_shown(call)) continue;
      add(processes[call.process][{call.thread, kCalls}], call, trace_.calls,
          labels_.of_name(index_, call.name, Shade::call));
    }
    for (auto& [process, threads] : processes) {
      TrackGroup& group =
          tracks_.groups.emplace_back(TrackGroup{process_title(process) + suffix_, index_});
      for (auto& [key, track] : threads) {
        track.title = fmt::format("thread {} {}", key.first, kTitles.at(key.second));
        track.kind = key.second == kCalls ? TrackKind::calls : TrackKind::ranges;
        keep(group, std::move(track));
      }
    }
  }

 private:
  [[nodiscard]] bool is_shown(const auto& record) const {
    return has_times(record) && record.end_ns >= window_.start_ns &&
           record.start_ns <= window_.end_ns;
  }

  template <class Record>
  void add(SliceTrack& track, const Record& record, const std::vector<Record>& all,
           std::uint32_t label) {
    const std::int64_t origin_ns = tracks_.origins_ns[index_];
    track.slices.push_back({std::max(record.start_ns, window_.start_ns) - origin_ns,
                            std::min(record.end_ns, window_.end_ns) - origin_ns, label,
                            static_cast<std::uint32_t>(&record - all.data())});
  }

  static void keep(TrackGroup& group, SliceTrack track) {
    std::ranges::stable_sort(track.slices, {}, [](const Slice& slice) {
      return std::pair(slice.start_ns, -slice.end_ns);
    });
    group.tracks.push_back(std::move(track));
  }

  [[nodiscard]] std::string process_title(ProcessId id) const {
    const auto process = id < trace_.processes.size() ? trace_.processes[id] : TraceProcess{};
    return process.rank ? fmt::format("Rank {}", *process.rank)
                        : fmt::format("Process {}", process.pid);
  }

  const Trace& trace_;
  std::size_t index_;
  Extent window_;
  Labels& labels_;
  Tracks& tracks_;
  std::string suffix_;
};

}  // namespace

Tracks lay_out_tracks(std::span<const Trace> traces, const DiagnoseOptions& options) {
  Tracks tracks{.timelines = find_gaps(traces, options)};
  const auto windows = windows_of(traces, tracks, options.range.has_value());
  tracks.origins_ns = origins_of(windows);
  Labels labels(traces);
  for (std::size_t t = 0; t < traces.size(); ++t) {
    GroupBuilder builder(traces, t, windows[t], labels, tracks);
    for (std::size_t timeline = 0; timeline < tracks.timelines.size(); ++timeline) {
      if (tracks.timelines[timeline].trace == t) builder.add_device(timeline);
    }
    builder.add_processes();
  }
  tracks.labels = std::move(labels).take();
  return tracks;
}

std::vector<std::vector<Slice>> split_into_lanes(std::span<const Slice> slices,
                                                 bool first_lane_nests) {
  using Busy = std::pair<std::int64_t, std::size_t>;
  std::priority_queue<Busy, std::vector<Busy>, std::greater<>> busy_until;
  std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> free_lanes;
  std::vector<std::int64_t> open_ends;
  std::vector<std::vector<Slice>> lanes(first_lane_nests ? 1 : 0);
  for (const Slice& slice : slices) {
    while (!open_ends.empty() && open_ends.back() <= slice.start_ns) open_ends.pop_back();
    if (first_lane_nests && (open_ends.empty() || slice.end_ns <= open_ends.back())) {
      open_ends.push_back(slice.end_ns);
      lanes.front().push_back(slice);
      continue;
    }
    for (; !busy_until.empty() && busy_until.top().first <= slice.start_ns; busy_until.pop()) {
      free_lanes.push(busy_until.top().second);
    }
    if (free_lanes.empty()) {
      free_lanes.push(lanes.size());
      lanes.emplace_back();
    }
    lanes[free_lanes.top()].push_back(slice);
    busy_until.emplace(slice.end_ns, free_lanes.top());
    free_lanes.pop();
  }
  return lanes;
}

}  // namespace kerf
