#include "harness/analysis/trace_index.hpp"

#include <functional>
#include <numeric>

namespace kerf {
namespace {

using ThreadKey = std::pair<ProcessId, std::uint32_t>;

template <class Record>
std::uint64_t correlation_key(const Record& record) {
  return std::uint64_t{record.process} << 32 | record.correlation;
}

/// Groups the indices of the records that `keep` accepts by their thread.
template <class Record, class Keep>
std::map<ThreadKey, std::vector<std::uint32_t>> by_thread(const std::vector<Record>& records,
                                                          const Keep& keep) {
  std::map<ThreadKey, std::vector<std::uint32_t>> groups;
  auto group = groups.end();
  for (std::uint32_t i = 0; i < records.size(); ++i) {
    if (!keep(records[i])) continue;
    const ThreadKey key{records[i].process, records[i].thread};
    if (group == groups.end() || group->first != key) group = groups.try_emplace(key).first;
    group->second.push_back(i);
  }
  return groups;
}

template <class Record, class Value = std::identity>
Track track_of(const std::vector<Record>& records, const std::vector<std::uint32_t>& indices,
               const Value& value = {}) {
  std::vector<Track::Span> spans;
  spans.reserve(indices.size());
  for (const std::uint32_t i : indices) spans.push_back({time_of(records[i]), value(i)});
  return Track(std::move(spans));
}

}  // namespace

TraceIndex::TraceIndex(const Trace& trace)
    : trace_(trace), tree_(trace), uses_(trace.names->size()), launches_work_(tree_.size()) {
  join_calls();
  order_ops();
  index_threads();
}

void TraceIndex::join_calls() {
  std::vector<std::uint32_t> calls(trace_.calls.size());
  std::iota(calls.begin(), calls.end(), 0);
  const auto key_of = [&](std::uint32_t i) { return correlation_key(trace_.calls[i]); };
  sort_by(calls, key_of);
  call_of_.assign(trace_.ops.size(), kNone);
  auto found = calls.begin();
  for (std::size_t i = 0; i < trace_.ops.size(); ++i) {
    if (trace_.ops[i].correlation == 0) continue;
    const std::uint64_t key = correlation_key(trace_.ops[i]);
    // Operations mostly come in the order of their calls, so the next is usually close by.
    const auto near = found + std::min<std::ptrdiff_t>(8, calls.end() - found);
    const bool is_near = near != found && key_of(*found) <= key && key <= key_of(near[-1]);
    found = is_near ? std::ranges::lower_bound(found, near, key, {}, key_of)
                    : std::ranges::lower_bound(calls, key, {}, key_of);
    if (found != calls.end() && key_of(*found) == key) call_of_[i] = *found;
  }
}

void TraceIndex::order_ops() {
  owned_.resize(trace_.calls.size());
  owns_untimed_op_.resize(trace_.calls.size());
  ops_.reserve(trace_.ops.size());
  for (std::uint32_t i = 0; i < trace_.ops.size(); ++i) {
    const GpuOp& op = trace_.ops[i];
    const ApiCall* call = call_of(op);
    if (!has_times(op)) {
      faults_.push_back(
          {call ? std::optional(call->start_ns) : std::nullopt, &Health::zero_stamped});
      if (call) owns_untimed_op_[call_of_[i]] = true;
      continue;
    }
    ops_.push_back(&op);
    longest_op_ns_ = std::max(longest_op_ns_, time_of(op).length());
    const GpuOp*& first_use = uses_[op.name].first;
    if (!first_use || op.start_ns < first_use->start_ns) first_use = &op;
    if (!call) {
      // The driver, not a call, starts a migration.
      if (op.memory != MemoryKind::managed) faults_.push_back({op.start_ns, &Health::unmatched});
      continue;
    }
    if (op.start_ns < call->start_ns) faults_.push_back({call->start_ns, &Health::clock_skewed});
    Owned& owned = owned_[call_of_[i]];
    if (owned.first == kNone || op.start_ns < trace_.ops[owned.first].start_ns) owned.first = i;
    if (owned.last == kNone || op.end_ns > trace_.ops[owned.last].end_ns) owned.last = i;
    owned.gpu_ns += time_of(op).length();
  }
  sort_by(ops_, [](const GpuOp* op) { return op->start_ns; });
}

void TraceIndex::index_threads() {
  const auto all = [](const auto& /*record*/) { return true; };
  const auto path_of = [&](std::uint32_t range) { return tree_.path_of(range); };
  const auto is_operation = [](const TraceRange& r) { return r.kind == RangeKind::operation; };

  for (auto& [key, calls] : by_thread(trace_.calls, all)) threads_[key].calls = std::move(calls);
  // The calls' own records say when a thread waited. A sample taken in a wait may be stamped a
  // little outside it, and would then pass for host work.
  std::vector<std::optional<bool>> is_wait(trace_.names->size());
  const auto is_outside_waits = [&](const HostSample& sample) {
    auto& known = is_wait[sample.function];
    const std::string& function = name(sample.function);
    if (!known) known = function.starts_with("cu") && function.find("Synchronize") != function.npos;
    return !*known;
  };
  for (auto& [key, samples] : by_thread(trace_.samples, is_outside_waits)) {
    sort_by(samples, [&](std::uint32_t i) { return trace_.samples[i].time_ns; });
    threads_[key].samples = std::move(samples);
  }
  for (const auto& [key, overheads] : by_thread(trace_.overheads, all)) {
    (key.second == kNone ? processes_[key.first].overhead_track : threads_[key].overhead_track) =
        track_of(trace_.overheads, overheads);
  }
  for (const auto& [key, operations] : by_thread(trace_.ranges, is_operation)) {
    threads_[key].operation_track = track_of(trace_.ranges, operations);
  }
  std::map<ProcessId, std::vector<std::uint32_t>> free_ranges;
  for (const auto& [key, ranges] : by_thread(trace_.ranges, std::not_fn(is_operation))) {
    threads_[key].range_track = track_of(trace_.ranges, ranges, path_of);
    for (const std::uint32_t i : ranges) {
      if (trace_.ranges[i].kind == RangeKind::free) free_ranges[key.first].push_back(i);
    }
  }
  for (const auto& [id, ranges] : free_ranges) {
    processes_[id].free_range_track = track_of(trace_.ranges, ranges, path_of);
  }

  std::map<ProcessId, std::int64_t> most_covered_ns;
  for (auto& [key, thread] : threads_) {
    thread.process = key.first;
    HostProcess& process = processes_[key.first];
    process.threads.push_back(&thread);
    if (const auto covered = thread.range_track.covered_ns();
        covered > most_covered_ns[key.first]) {
      most_covered_ns[key.first] = covered;
      process.main_thread = &thread;
    }
  }
  for (auto& [key, thread] : threads_) {
    index_calls(thread);
    find_lost_work(thread);
  }
  for (auto& entry : processes_) gather_unlabelled(entry.second);
}

void TraceIndex::gather_unlabelled(HostProcess& process) {
  HostThread& all = process.unlabelled;
  for (const HostThread* thread : process.threads) {
    if (!process.main_thread || thread == process.main_thread) continue;
    for (const std::uint32_t i : thread->launches) {
      if (thread->range_track.at(trace_.calls[i].start_ns).value == kNone)
        all.launches.push_back(i);
    }
  }
  sort_by(all.launches, [&](std::uint32_t i) { return trace_.calls[i].start_ns; });
  for (const std::uint32_t i : all.launches)
    all.gpu_ns_before.push_back(all.gpu_ns_before.back() + owned_[i].gpu_ns);
}

void TraceIndex::index_calls(HostThread& thread) {
  sort_by(thread.calls, [&](std::uint32_t i) { return trace_.calls[i].start_ns; });
  thread.call_track = track_of(trace_.calls, thread.calls);
  for (const std::uint32_t i : thread.calls) {
    const ApiCall& call = trace_.calls[i];
    auto& kind = uses_[call.name].call_kind;
    if (!kind) kind = call_kind(name(call.name));
    if (kind == CallKind::synchronization || kind == CallKind::blocking_copy) {
      thread.waits.push_back(i);
    }
    if (owned_[i].first == kNone) continue;
    thread.launches.push_back(i);
    thread.gpu_ns_before.push_back(thread.gpu_ns_before.back() + owned_[i].gpu_ns);
    for (PathId path = path_at(thread, call.start_ns).value; !launches_work_[path];
         path = tree_[path].parent) {
      launches_work_[path] = true;
    }
  }
}

// Work with no record ran after what the thread launched before it, and before what it launched
// or waited for next.
void TraceIndex::find_lost_work(const HostThread& thread) {
  const GpuOp* previous = nullptr;
  std::int64_t since = kNever;
  int captures = 0;
  const auto close = [&](std::int64_t end, const GpuOp* next) {
    const GpuOp* neighbour = previous ? previous : next;
    if (since < end) {
      lost_work_.push_back({{since, end},
                            thread.process,
                            neighbour ? std::optional(neighbour->device) : std::nullopt});
    }
    since = kNever;
  };
  for (const std::uint32_t i : thread.calls) {
    const ApiCall& call = trace_.calls[i];
    const CallKind kind = kind_of(call);
    const GpuOp* first = first_op_of(call);
    if (kind == CallKind::begin_capture) ++captures;
    if (kind == CallKind::end_capture && captures > 0) --captures;
    if (kind == CallKind::synchronization) close(call.end_ns, nullptr);
    if (first) close(first->start_ns, first);
    const bool vanished =
        kind == CallKind::launch && !first && !owns_untimed_op_[i] && captures == 0;
    if (vanished) faults_.push_back({call.start_ns, &Health::unmatched});
    if ((vanished || owns_untimed_op_[i]) && since == kNever) {
      since = previous ? std::max(call.start_ns, previous->end_ns) : call.start_ns;
    }
    if (first) previous = last_op_of(call);
  }
  close(kNever, nullptr);
}

std::int64_t TraceIndex::launch_time(const GpuOp& op) const {
  const ApiCall* call = call_of(op);
  return call ? call->start_ns : op.start_ns;
}

std::span<const GpuOp* const> TraceIndex::launched_during(Interval time) const {
  const auto key = [&](const GpuOp* op) { return launch_time(*op); };
  if (ops_by_launch_.empty()) {
    ops_by_launch_ = ops_;
    sort_by(ops_by_launch_, key);
  }
  return {std::ranges::lower_bound(ops_by_launch_, time.start, {}, key),
          std::ranges::lower_bound(ops_by_launch_, time.end, {}, key)};
}

Intervals TraceIndex::busy_during(Interval time, std::uint16_t device) const {
  return busy(time, device, false);
}

Intervals TraceIndex::busy_elsewhere(Interval time, std::uint16_t device) const {
  return busy(time, device, true);
}

Intervals TraceIndex::busy(Interval time, std::uint16_t device, bool elsewhere) const {
  Intervals times;
  for (auto op = std::ranges::lower_bound(ops_, time.start - longest_op_ns_, {}, &GpuOp::start_ns);
       op != ops_.end() && (*op)->start_ns < time.end; ++op) {
    if (((*op)->device != device) == elsewhere && (*op)->end_ns > time.start) {
      append(times, time_of(**op));
    }
  }
  return times;
}

Track::Reading TraceIndex::path_at(const HostThread& thread, std::int64_t time) const {
  Track::Reading reading = thread.range_track.at(time);
  if (reading.value != kNone) return reading;
  const HostProcess& host = process(thread.process);
  for (const Track* track :
       {&host.free_range_track, host.main_thread ? &host.main_thread->range_track : nullptr}) {
    if (!track || reading.value != kNone) continue;
    const Track::Reading borrowed = track->at(time);
    reading = {borrowed.value, std::min(reading.until, borrowed.until)};
  }
  if (reading.value == kNone) reading.value = kNoRange;
  return reading;
}

Health TraceIndex::health(Interval time) const {
  Health health{.dropped = trace_.dropped, .cut = trace_.cut};
  for (const Fault& fault : faults_) {
    if (!fault.time || time.holds(*fault.time)) ++(health.*fault.count);
  }
  return health;
}

}  // namespace kerf
