#include "harness/analysis/ranks.hpp"

#include <fmt/format.h>

#include "harness/analysis/finding_context.hpp"
#include "harness/analysis/kernels.hpp"
#include "reports/format.hpp"

namespace kerf {
namespace {

/// One process, on the device that it uses most.
struct Peer {
  const DeviceView* view = nullptr;
  ProcessId process = 0;
  std::optional<int> rank;
  std::vector<const GpuOp*> ops;
  Interval extent;
  /// Its operations other than collectives.
  Intervals work;
  std::map<std::string, std::vector<Interval>> collectives;
  /// For its peers, with no work of its own to hide it.
  Intervals waits;

  [[nodiscard]] std::string name() const {
    return rank ? fmt::format("rank {}", *rank)
                : fmt::format("process {} on device {}", pid(), view->device);
  }
  [[nodiscard]] std::int64_t pid() const {
    const auto& processes = view->trace().processes;
    return process < processes.size() ? processes[process].pid : process;
  }
};

std::optional<int> rank_of(const Trace& trace, ProcessId process) {
  return process < trace.processes.size() ? trace.processes[process].rank : std::nullopt;
}

Peer make_peer(const DeviceView& view, ProcessId process) {
  Peer peer{&view, process, rank_of(view.trace(), process)};
  std::vector<std::optional<bool>> collective(view.trace().names->size());
  for (const GpuOp* op : view.ops) {
    if (op->process != process) continue;
    if (peer.ops.empty()) peer.extent = time_of(*op);
    peer.ops.push_back(op);
    peer.extent.end = std::max(peer.extent.end, op->end_ns);
    const std::string& name = view.index().name(op->name);
    if (!collective[op->name]) collective[op->name] = is_collective(name);
    if (*collective[op->name]) {
      peer.collectives[name].push_back(time_of(*op));
    } else {
      append(peer.work, time_of(*op));
    }
  }
  if (!view.scope->ranges.empty()) peer.extent = view.extent();
  return peer;
}

std::vector<Peer> find_peers(std::span<const DeviceView> views) {
  if (views.size() == 1 && views.front().processes.size() == 1) return {};
  std::vector<Peer> peers;
  for (const DeviceView& view : views) {
    for (const ProcessId process : view.processes) {
      Peer peer = make_peer(view, process);
      const auto same = std::ranges::find_if(peers, [&](const Peer& other) {
        return other.view->scope == view.scope && other.process == process;
      });
      if (same == peers.end()) {
        peers.push_back(std::move(peer));
      } else if (total(peer.work) > total(same->work)) {
        *same = std::move(peer);
      }
    }
  }
  return peers;
}

bool run_together(const Peer& a, const Peer& b) {
  return a.extent.start < b.extent.end && b.extent.start < a.extent.end;
}

/// Ranks of one job have distinct numbers. Without numbers, they run collectives at the same time.
bool are_one_job(const std::vector<Peer>& peers) {
  std::map<std::optional<int>, int> ranks;
  for (const Peer& peer : peers) ++ranks[peer.rank];
  if (ranks.size() == peers.size() && !ranks.contains(std::nullopt)) return true;
  return std::ranges::all_of(peers, [&](const Peer& peer) {
    return !peer.collectives.empty() && run_together(peer, peers.front());
  });
}

/// Which of `known` is the same exchange as `times[i]`. With equal counts their order tells, which
/// holds even where the clocks of two nodes differ. Otherwise it is the one that ends with it.
std::optional<std::size_t> same_exchange(const std::vector<Interval>& times, std::size_t i,
                                         const std::vector<Interval>& known) {
  if (times.size() == known.size()) return i;
  const Interval time = times[i];
  auto near = std::ranges::upper_bound(known, time.end, {}, &Interval::start);
  if (near == known.begin()) return {};
  --near;
  if (near != known.begin() && std::abs(near[-1].end - time.end) < std::abs(near->end - time.end))
    --near;
  return near->end > time.start ? std::optional(near - known.begin()) : std::nullopt;
}

/// The last rank to join a collective waits for no one, so its time is that of the exchange itself.
void add_collective_waits(std::vector<Peer>& peers) {
  std::map<std::string, const std::vector<Interval>*> fewest;
  for (const Peer& peer : peers) {
    for (const auto& [name, times] : peer.collectives) {
      const auto*& known = fewest[name];
      if (!known || times.size() < known->size()) known = &times;
    }
  }
  for (const auto& entry : fewest) {
    const auto for_each_matched = [&](const auto& visit) {
      for (Peer& peer : peers) {
        const auto own = peer.collectives.find(entry.first);
        for (std::size_t i = 0; own != peer.collectives.end() && i < own->second.size(); ++i) {
          if (const auto k = same_exchange(own->second, i, *entry.second))
            visit(peer, own->second[i], *k);
        }
      }
    };
    std::vector<std::int64_t> least(entry.second->size(), kNever);
    for_each_matched([&](Peer& /*peer*/, Interval time, std::size_t k) {
      least[k] = std::min(least[k], time.length());
    });
    for_each_matched([&](Peer& peer, Interval time, std::size_t k) {
      peer.waits.push_back({time.start, time.end - least[k]});
    });
  }
}

std::vector<Interval> mpi_times(const Peer& peer, const Intervals& joint) {
  const TraceIndex& index = peer.view->index();
  const Trace& trace = index.trace();
  const ApiCall* call = index.call_of(*peer.ops.back());
  if (!call) return {};
  std::vector<Interval> times;
  // Samples come late at times, so each stands for the time up to the next.
  const auto& samples = index.thread_of(*call).samples;
  for (auto i = samples.begin(); i != samples.end(); ++i) {
    const HostSample& sample = trace.samples[*i];
    if (sample.state != HostState::mpi) continue;
    const std::int64_t next = i + 1 == samples.end() ? kNever : trace.samples[i[1]].time_ns;
    times.push_back({sample.time_ns, std::min(next, sample.time_ns + 2 * trace.sample_period_ns)});
  }
  for (const std::uint32_t range :
       index.tree().opened_during({peer.extent.start, joint.back().end}, peer.process)) {
    if (index.tree()[index.tree().path_of(range)].is_mpi) {
      times.push_back(time_of(trace.ranges[range]));
    }
  }
  // A rank that has exited leaves its GPU waiting too.
  if (peer.view->scope->ranges.empty() && !times.empty() && !trace.cut &&
      trace.processes.at(peer.process).end_ns) {
    times.push_back(
        {std::max(peer.extent.end, *trace.processes[peer.process].end_ns), joint.back().end});
  }
  return times;
}

/// From the last rank's start to the last one's end: before that, ranks are only starting up.
Intervals joint_time(const Peer& peer, const std::vector<Peer>& peers) {
  if (!peer.view->scope->ranges.empty()) return peer.view->span;
  Interval time = peer.extent;
  for (const Peer& other : peers) {
    if (!run_together(peer, other)) continue;
    time = {std::max(time.start, other.extent.start), std::max(time.end, other.extent.end)};
  }
  return {time};
}

std::vector<RankLoad> measure_loads(std::vector<Peer>& peers, const DeviceView* first_view) {
  add_collective_waits(peers);
  std::vector<RankLoad> loads;
  bool waits_seen = false;
  // Every rank spends some time in MPI on the messages themselves.
  std::int64_t least_mpi_ns = kNever;
  for (Peer& peer : peers) {
    const Intervals joint = joint_time(peer, peers);
    const Intervals in_collectives = subtract(merged(std::move(peer.waits)), peer.work);
    peer.waits = subtract(intersect(merged(mpi_times(peer, joint)), joint), peer.work);
    peer.waits.insert(peer.waits.end(), in_collectives.begin(), in_collectives.end());
    peer.waits = merged(std::move(peer.waits));
    least_mpi_ns = std::min(least_mpi_ns, total(peer.waits) - total(in_collectives));
    waits_seen = waits_seen || !peer.waits.empty();

    Intervals busy;
    for (const GpuOp* op : peer.ops) append(busy, time_of(*op));
    loads.push_back({peer.rank, static_cast<std::size_t>(peer.view - first_view),
                     total(subtract(busy, peer.waits)), total(joint), total(peer.waits)});
  }
  std::int64_t most_work_ns = 0;
  for (const Peer& peer : peers) most_work_ns = std::max(most_work_ns, total(peer.work));
  for (std::size_t i = 0; i < loads.size(); ++i) {
    RankLoad& load = loads[i];
    if (waits_seen) {
      load.waiting_ns -= least_mpi_ns;
      load.load_ns = std::max<std::int64_t>(0, load.load_ns - load.waiting_ns);
    } else {
      // Where no trace shows how ranks wait, their GPU work is all there is to compare.
      load.load_ns = total(peers[i].work);
      load.waiting_ns = most_work_ns - load.load_ns;
    }
  }
  std::ranges::min_element(loads, {}, &RankLoad::waiting_ns)->slowest = true;
  return loads;
}

std::vector<const Peer*> sharing_with(const Peer& peer, const std::vector<Peer>& peers) {
  std::vector<const Peer*> others;
  for (const Peer& other : peers) {
    if (&other != &peer && peer.view->shares_gpu_with(*other.view) && run_together(peer, other)) {
      others.push_back(&other);
    }
  }
  return others;
}

void find_imbalance(const std::vector<Peer>& peers, Diagnosis& diagnosis) {
  const auto& loads = diagnosis.ranks;
  const auto slowest = std::ranges::find(loads, true, &RankLoad::slowest);
  const Peer& peer = peers[slowest - loads.begin()];
  const Timeline& timeline = diagnosis.timelines[slowest->timeline];
  std::int64_t waiting_ns = 0;
  for (const RankLoad& load : loads) waiting_ns += load.waiting_ns;
  const std::int64_t saving = waiting_ns / std::ssize(loads);
  if (saving < finding_floor_ns(timeline.span_ns)) return;

  // Their wait in MPI is this finding, seen from the other side.
  std::erase_if(diagnosis.findings, [&](const Finding& finding) {
    const auto mpi = finding.evidence.find("mpi_ns");
    const auto load = std::ranges::find(loads, finding.timeline, &RankLoad::timeline);
    return mpi != finding.evidence.end() && load != loads.end() && finding.saving_ns &&
           mpi->second > *finding.saving_ns / 2.0 && load->waiting_ns > *finding.saving_ns / 2;
  });
  Tally waits;
  const auto idlest = std::ranges::max_element(loads, {}, &RankLoad::waiting_ns);
  for (const Interval time : intersect(peers[idlest - loads.begin()].waits, peer.view->span)) {
    waits.add(time);
  }
  const bool one_gpu = sharing_with(peer, peers).size() + 1 == peers.size();
  const double others_wait_ns =
      static_cast<double>(waiting_ns - slowest->waiting_ns) / (loads.size() - 1);
  const bool moves = slowest->waiting_ns > others_wait_ns / 2;
  diagnosis.findings.push_back(
      {.id = "rank_imbalance",
       .where = moves ? "ranks in turn" : peer.name(),
       .saving_ns = saving,
       .timeline = slowest->timeline,
       .intervals = waits.largest(peer.view->extent().start),
       .evidence = {{"ranks", loads.size()},
                    {"slowest_load_ns", slowest->load_ns},
                    {"mean_waiting_ns", others_wait_ns}},
       .summary =
           moves ? fmt::format(
                       "The slowest rank changes from step to step, and each waits {} in all.",
                       format_duration(saving))
                 : fmt::format("It works for {}, and the others wait {} for it on average.",
                               format_duration(slowest->load_ns), format_duration(others_wait_ns)),
       .advice = std::string(moves ? "Give the ranks equal work in each step."
                                   : "Give this rank less of the work.") +
                 (one_gpu ? " The saving assumes a GPU for each rank: on one, moving kernels "
                            "between ranks gains nothing."
                          : "")});
}

/// The time that `peer` lost to the others: queued behind them, or taking turns with them.
Tally time_lost(const Peer& peer, const std::vector<const Peer*>& others) {
  std::vector<Interval> theirs;
  for (const Peer* other : others)
    theirs.insert(theirs.end(), other->work.begin(), other->work.end());
  theirs = merged(std::move(theirs));
  std::vector<Interval> queued;
  for (const GpuOp* op : peer.ops) {
    const ApiCall* call = peer.view->index().call_of(*op);
    if (call) queued.push_back({call->start_ns, op->start_ns});
  }
  Tally lost;
  const Intervals behind = subtract(intersect(merged(std::move(queued)), theirs), peer.work);
  for (const Interval time : intersect(behind, peer.view->span)) lost.add(time);
  for (const Interval time : intersect(peer.work, theirs)) lost.add(time, time.length() / 2);
  return lost;
}

void find_sharing(const std::vector<Peer>& peers, const DeviceView* first_view,
                  Diagnosis& diagnosis) {
  for (const Peer& peer : peers) {
    const auto others = sharing_with(peer, peers);
    // The run ends with the rank that has most to do, so that one stands for its GPU.
    const auto has_more = [&](const Peer* other) {
      return std::pair(total(other->work), other) > std::pair(total(peer.work), &peer);
    };
    if (others.empty() || std::ranges::any_of(others, has_more)) continue;
    const Tally lost = time_lost(peer, others);
    const bool matters = lost.ns() >= finding_floor_ns(total(peer.view->span));
    diagnosis.findings.push_back(
        {.id = "shared_gpu",
         .where = peer.name(),
         .saving_ns = matters ? std::optional(lost.ns()) : std::nullopt,
         .timeline = peer.view - first_view,
         .intervals = lost.largest(peer.view->extent().start),
         .evidence = {{"processes", others.size() + 1}, {"lost_ns", lost.ns()}},
         .summary =
             fmt::format("{} processes take turns on one GPU, so a kernel's time may include "
                         "the others' turns.",
                         others.size() + 1),
         .advice = "Give each rank its own GPU (cudaSetDevice with its local rank), or run them "
                   "under MPS."});
  }
}

}  // namespace

std::optional<int> rank_of(const DeviceView& view) {
  const auto rank = rank_of(view.trace(), view.processes.front());
  const auto same = [&](ProcessId process) { return rank_of(view.trace(), process) == rank; };
  return std::ranges::all_of(view.processes, same) ? rank : std::nullopt;
}

void compare_ranks(std::span<const DeviceView> views, Diagnosis& diagnosis) {
  auto peers = find_peers(views);
  if (peers.size() < 2) return;
  sort_by(peers, [](const Peer& peer) { return peer.rank; });
  if (are_one_job(peers)) {
    diagnosis.ranks = measure_loads(peers, views.data());
    find_imbalance(peers, diagnosis);
  }
  find_sharing(peers, views.data(), diagnosis);
}

}  // namespace kerf
