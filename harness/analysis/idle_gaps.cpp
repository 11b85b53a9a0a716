#include "harness/analysis/idle_gaps.hpp"

namespace kerf {
namespace {

/// The longest that a launched operation takes to start on a device with nothing else to do.
constexpr std::int64_t kDispatchNs = 15'000;

Cause cause_of(CallKind kind) {
  switch (kind) {
    case CallKind::launch:
      return Cause::launch;
    case CallKind::blocking_copy:
    case CallKind::async_copy:
      return Cause::copy_call;
    case CallKind::synchronization:
      return Cause::synchronization;
    case CallKind::allocation:
      return Cause::allocation;
    case CallKind::library_loading:
    case CallKind::module_loading:
      return Cause::module_loading;
    default:
      return Cause::other_call;
  }
}

Cause cause_of(OverheadKind kind) {
  if (kind == OverheadKind::profiler) return Cause::profiler;
  return kind == OverheadKind::queue_full ? Cause::launch : Cause::module_loading;
}

Cause cause_of(HostState state) {
  constexpr Cause kCauses[] = {Cause::host_code, Cause::file_io, Cause::mpi, Cause::asleep};
  return kCauses[static_cast<std::size_t>(state)];
}

/// Splits gaps into pieces.
class Explainer {
 public:
  explicit Explainer(const DeviceView& view) : view_(view), index_(view.index()) {}

  const IdleGap& explain(Interval time, const GpuOp* before, const GpuOp* after) {
    gap_.time = time;
    gap_.before = before;
    gap_.after = after;
    gap_.launch = after ? index_.call_of(*after) : nullptr;
    gap_.wait = nullptr;
    gap_.path = kNoRange;
    gap_.is_short = time.length() < kShortGapNs;
    gap_.pieces.clear();
    skew_ns_ = 0;
    if (gap_.launch) {
      explain_launch();
    } else if (const TraceRange* range = after ? nullptr : range_at(time.start)) {
      use_thread(index_.thread_of(*range));
      add_thread_activity(time, false);
    } else {
      add({time, Cause::unexplained});
    }
    if (!gap_.is_short) gap_.is_short = is_short_after_all();
    return gap_;
  }

 private:
  void explain_launch() {
    const ApiCall& launch = *gap_.launch;
    if (!last_launch_ || last_launch_->thread != launch.thread ||
        last_launch_->process != launch.process) {
      launching_thread_ = &index_.thread_of(launch);
    }
    last_launch_ = &launch;
    use_thread(*launching_thread_);
    // An operation cannot start before its call. Where it seems to, the clocks differ by that much.
    skew_ns_ = std::max<std::int64_t>(0, launch.start_ns - gap_.after->start_ns);
    const auto [start, end] = gap_.time;
    const std::int64_t called = std::clamp(launch.start_ns - skew_ns_, start, end);
    const std::int64_t returned = std::clamp(launch.end_ns - skew_ns_, called, end);
    add_thread_activity({start, called}, false);
    add_thread_activity({called, returned}, true);
    if (end - returned > kDispatchNs && follows_stream_wait(launch)) {
      add({{returned, end}, Cause::dependency});
    } else {
      const std::int64_t dispatched = std::min(end, returned + kDispatchNs);
      add({{returned, dispatched}, Cause::dispatch});
      add({{dispatched, end}, Cause::unexplained});
    }
    if (!gap_.wait && gap_.before && gap_.before->kind == OpKind::memcpy) {
      const ApiCall* call = index_.call_of(*gap_.before);
      if (call && waits(*call)) gap_.wait = call;
    }
    gap_.path = index_.path_at(*thread_, (gap_.wait ? *gap_.wait : launch).start_ns).value;
  }

  void use_thread(const HostThread& thread) {
    if (thread_ != &thread) process_ = &index_.process(thread.process);
    thread_ = &thread;
  }

  void add_thread_activity(Interval time, bool in_launch) {
    const Trace& trace = index_.trace();
    while (time.start < time.end) {
      std::int64_t until = time.end + skew_ns_;
      const auto read = [&](Track::Reading reading) {
        until = std::min(until, reading.until);
        return reading.value;
      };
      const std::int64_t now = time.start + skew_ns_;
      Piece piece{.cause = Cause::host_code};
      if (const auto call = read(thread_->call_track.at(now)); call != kNone) {
        piece.call = &trace.calls[call];
        piece.activity = piece.call->name;
        piece.cause = cause_of(index_.kind_of(*piece.call));
        if (!gap_.wait && waits(*piece.call)) gap_.wait = piece.call;
      }
      if (in_launch && piece.cause != Cause::module_loading) piece.cause = Cause::launch;
      for (const Track* track : {&process_->overhead_track, &thread_->overhead_track}) {
        if (const auto overhead = read(track->at(now)); overhead != kNone) {
          piece.cause = cause_of(trace.overheads[overhead].kind);
        }
      }
      if (gap_.time.length() >= kBriefestWorkNs) {
        piece.path = read(index_.path_at(*thread_, now));
        if (piece.cause == Cause::host_code && index_.tree()[piece.path].is_mpi) {
          piece.cause = Cause::mpi;
        }
        const auto operation = piece.call ? kNone : read(thread_->operation_track.at(now));
        if (operation != kNone) piece.activity = trace.ranges[operation].name;
      }
      piece.time = {time.start, until - skew_ns_};
      time.start = piece.time.end;
      if (piece.cause == Cause::host_code && !gap_.is_short) {
        add_sampled(piece);
      } else {
        add(piece);
      }
    }
  }

  /// Each sample inside the piece stands for the time nearest to it. One just outside would show
  /// the call that came before or after.
  void add_sampled(Piece piece) {
    const auto& samples = index_.trace().samples;
    const auto time_at = [&](std::uint32_t i) { return samples[i].time_ns - skew_ns_; };
    const std::int64_t end = piece.time.end;
    auto next = std::ranges::lower_bound(thread_->samples, piece.time.start, {}, time_at);
    const auto inside = [&] { return next != thread_->samples.end() && time_at(*next) < end; };
    if (!inside()) add(piece);
    while (inside()) {
      piece.sample = &samples[*next];
      piece.cause = cause_of(piece.sample->state);
      const std::int64_t taken = time_at(*next++);
      piece.time.end = inside() ? taken + (time_at(*next) - taken) / 2 : end;
      add(piece);
      piece.time.start = piece.time.end;
    }
  }

  void add(const Piece& piece) {
    if (piece.time.end > piece.time.start) gap_.pieces.push_back(piece);
  }

  /// A copy to pageable memory returns only when it is done, whatever its name says.
  [[nodiscard]] bool waits(const ApiCall& call) const {
    const CallKind kind = index_.kind_of(call);
    if (kind == CallKind::synchronization) return true;
    if (kind == CallKind::query) return polls(call);
    if (kind != CallKind::blocking_copy && kind != CallKind::async_copy) return false;
    const GpuOp* copy = index_.first_op_of(call);
    if (kind == CallKind::blocking_copy) return !copy || copy->direction != Direction::d2d;
    return copy && copy->direction == Direction::d2h && copy->memory == MemoryKind::pageable;
  }

  /// Whether the query follows others that the thread made while the device still worked.
  [[nodiscard]] bool polls(const ApiCall& query) const {
    constexpr int kInARow = 2;
    const auto later = position_of(query);
    return later - thread_->calls.begin() >= kInARow &&
           std::all_of(later - kInARow, later, [&](std::uint32_t i) {
             const ApiCall& call = index_.trace().calls[i];
             return index_.kind_of(call) == CallKind::query &&
                    call.start_ns < gap_.time.start + skew_ns_;
           });
  }

  [[nodiscard]] std::vector<std::uint32_t>::const_iterator position_of(const ApiCall& call) const {
    return std::ranges::lower_bound(thread_->calls, call.start_ns, {}, [&](std::uint32_t i) {
      return index_.trace().calls[i].start_ns;
    });
  }

  /// Whether the thread made a stream wait shortly before. A call does not say which stream.
  [[nodiscard]] bool follows_stream_wait(const ApiCall& launch) const {
    constexpr int kLookBack = 16;
    const auto& calls = index_.trace().calls;
    auto earlier = position_of(launch);
    for (int step = 0; step < kLookBack && earlier != thread_->calls.begin(); ++step) {
      const ApiCall& call = calls[*--earlier];
      if (index_.kind_of(call) == CallKind::stream_wait) return true;
      const GpuOp* op = index_.first_op_of(call);
      if (op && op->stream == gap_.after->stream && op->device == gap_.after->device) break;
    }
    return false;
  }

  [[nodiscard]] bool is_short_after_all() const {
    std::int64_t program_ns = 0;
    std::int64_t aside_ns = 0;
    for (const Piece& piece : gap_.pieces) {
      if (piece.cause != Cause::profiler) program_ns += piece.time.length();
      if (!index_.launches_work(piece.path)) aside_ns += piece.time.length();
    }
    const bool dispatching =
        gap_.launch && !thread_->operation_track.empty() && aside_ns < kShortGapNs;
    return program_ns < (dispatching ? kFrameworkGapNs : kShortGapNs);
  }

  /// The last of the scope's ranges to open by `time`.
  [[nodiscard]] const TraceRange* range_at(std::int64_t time) const {
    const auto& ranges = view_.scope->ranges;
    const auto later = std::ranges::upper_bound(
        ranges, time, {}, [&](std::uint32_t i) { return index_.trace().ranges[i].start_ns; });
    return later == ranges.begin() ? nullptr : &index_.trace().ranges[later[-1]];
  }

  const DeviceView& view_;
  const TraceIndex& index_;
  const ApiCall* last_launch_ = nullptr;
  const HostThread* launching_thread_ = nullptr;
  const HostThread* thread_ = nullptr;
  const HostProcess* process_ = nullptr;
  std::int64_t skew_ns_ = 0;
  IdleGap gap_;
};

}  // namespace

void for_each_gap(const DeviceView& view, const std::function<void(const IdleGap&)>& visit) {
  std::vector<Interval> not_idle = view.other_work;
  not_idle.insert(not_idle.end(), view.children.begin(), view.children.end());
  not_idle.insert(not_idle.end(), view.lost.begin(), view.lost.end());
  not_idle = merged(std::move(not_idle));

  Explainer explainer(view);
  auto next = view.ops.begin();
  for (const Interval stretch : view.span) {
    const GpuOp* before = nullptr;
    std::int64_t now = stretch.start;
    const auto idle_until = [&](std::int64_t end, const GpuOp* after) {
      for_each_outside(not_idle, {now, end},
                       [&](Interval time) { visit(explainer.explain(time, before, after)); });
    };
    for (; next != view.ops.end() && (*next)->start_ns <= stretch.end; ++next) {
      const GpuOp* op = *next;
      if (op->start_ns > now) idle_until(op->start_ns, op);
      if (op->end_ns >= now) {
        now = op->end_ns;
        before = op;
      }
    }
    if (now < stretch.end) idle_until(stretch.end, nullptr);
  }
}

}  // namespace kerf
