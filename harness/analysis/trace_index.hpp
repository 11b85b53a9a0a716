#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "harness/analysis/call_kind.hpp"
#include "harness/analysis/range_tree.hpp"
#include "harness/analysis/track.hpp"
#include "harness/trace/trace.hpp"

namespace kerf {

/// False for a record that the tracer could not time.
inline bool has_times(const GpuOp& op) { return op.start_ns != 0 && op.end_ns >= op.start_ns; }

/// The records of one host thread, as indices into its trace's vectors, in order of time.
struct HostThread {
  ProcessId process = 0;
  std::vector<std::uint32_t> calls;
  /// The calls that own an operation, and the GPU time of all those before each.
  std::vector<std::uint32_t> launches;
  std::vector<std::int64_t> gpu_ns_before{0};
  /// Synchronisations and blocking copies.
  std::vector<std::uint32_t> waits;
  std::vector<std::uint32_t> samples;
  Track call_track;
  Track overhead_track;
  Track operation_track;
  /// Its values are paths.
  Track range_track;
};

/// What holds for all threads of a process.
struct HostProcess {
  std::vector<const HostThread*> threads;
  /// The thread that spends most time in ranges.
  const HostThread* main_thread = nullptr;
  /// Holds only the launches that other threads make with no range of their own open.
  HostThread unlabelled;
  Track overhead_track;
  Track free_range_track;
};

/// A stretch in which work may have run that has no record.
struct LostWork {
  Interval time;
  ProcessId process = 0;
  std::optional<std::uint16_t> device;
};

/// A trace's records joined and put in order, so that any stretch of it is analysed in time that
/// grows with that stretch alone. The trace must outlive it.
class TraceIndex {
 public:
  explicit TraceIndex(const Trace& trace);
  TraceIndex(const TraceIndex&) = delete;
  TraceIndex& operator=(const TraceIndex&) = delete;

  [[nodiscard]] const Trace& trace() const { return trace_; }
  [[nodiscard]] const RangeTree& tree() const { return tree_; }
  [[nodiscard]] const std::string& name(NameId id) const { return (*trace_.names)[id]; }

  /// The operations that have times, by their start.
  [[nodiscard]] const std::vector<const GpuOp*>& ops() const { return ops_; }
  [[nodiscard]] std::span<const GpuOp* const> launched_during(Interval time) const;
  /// When any process of this trace kept `device` busy. It may reach beyond `time`.
  [[nodiscard]] Intervals busy_during(Interval time, std::uint16_t device) const;
  /// The same for all other devices together.
  [[nodiscard]] Intervals busy_elsewhere(Interval time, std::uint16_t device) const;
  [[nodiscard]] bool is_first_launch(const GpuOp& op) const { return uses_[op.name].first == &op; }

  /// Each is null if the trace has none.
  [[nodiscard]] const ApiCall* call_of(const GpuOp& op) const {
    const std::uint32_t call = call_of_[&op - trace_.ops.data()];
    return call == kNone ? nullptr : &trace_.calls[call];
  }
  [[nodiscard]] const GpuOp* first_op_of(const ApiCall& call) const {
    return op(owned(call).first);
  }
  [[nodiscard]] const GpuOp* last_op_of(const ApiCall& call) const { return op(owned(call).last); }
  [[nodiscard]] CallKind kind_of(const ApiCall& call) const { return *uses_[call.name].call_kind; }

  /// Of a call or a range.
  template <class Record>
  [[nodiscard]] const HostThread& thread_of(const Record& record) const {
    return threads_.at({record.process, record.thread});
  }
  [[nodiscard]] const HostProcess& process(ProcessId id) const { return processes_.at(id); }
  [[nodiscard]] std::span<const HostThread* const> threads(ProcessId id) const {
    return processes_.contains(id) ? process(id).threads : std::span<const HostThread* const>();
  }

  /// The thread's innermost range. A worker with none takes its process's.
  [[nodiscard]] Track::Reading path_at(const HostThread& thread, std::int64_t time) const;
  /// Whether work is ever launched in this range or below it.
  [[nodiscard]] bool launches_work(PathId path) const { return launches_work_[path]; }

  [[nodiscard]] const std::vector<LostWork>& lost_work() const { return lost_work_; }
  [[nodiscard]] Health health(Interval time = {-kNever, kNever}) const;

 private:
  struct Owned {
    std::uint32_t first = kNone;
    std::uint32_t last = kNone;
    std::int64_t gpu_ns = 0;
  };
  struct NameUse {
    const GpuOp* first = nullptr;
    std::optional<CallKind> call_kind;
  };
  struct Fault {
    /// Empty if the record has no place in time.
    std::optional<std::int64_t> time;
    std::int64_t Health::*count;
  };

  [[nodiscard]] const GpuOp* op(std::uint32_t i) const {
    return i == kNone ? nullptr : &trace_.ops[i];
  }
  [[nodiscard]] const Owned& owned(const ApiCall& call) const {
    return owned_[&call - trace_.calls.data()];
  }
  [[nodiscard]] std::int64_t launch_time(const GpuOp& op) const;

  [[nodiscard]] Intervals busy(Interval time, std::uint16_t device, bool elsewhere) const;

  void join_calls();
  void order_ops();
  void index_threads();
  void index_calls(HostThread& thread);
  void gather_unlabelled(HostProcess& process);
  void find_lost_work(const HostThread& thread);

  const Trace& trace_;
  RangeTree tree_;
  std::vector<const GpuOp*> ops_;
  mutable std::vector<const GpuOp*> ops_by_launch_;
  std::int64_t longest_op_ns_ = 0;
  std::vector<std::uint32_t> call_of_;
  std::vector<Owned> owned_;
  std::vector<bool> owns_untimed_op_;
  std::vector<NameUse> uses_;
  std::map<std::pair<ProcessId, std::uint32_t>, HostThread> threads_;
  std::map<ProcessId, HostProcess> processes_;
  std::vector<bool> launches_work_;
  std::vector<LostWork> lost_work_;
  std::vector<Fault> faults_;
};

}  // namespace kerf
