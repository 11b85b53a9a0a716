#include "harness/analysis/idle_findings.hpp"

#include <fmt/format.h>

#include "harness/analysis/transfers.hpp"
#include "reports/format.hpp"

namespace kerf {
namespace {

/// What is left between two operations when the second is queued in time.
constexpr std::int64_t kQueuedGapNs = 1'500;
/// From the return of a launch call to the start of its operation on an idle device.
constexpr std::int64_t kLaunchLatencyNs = 2'000;

constexpr std::int64_t kLibraryStartNs = 20'000'000;

bool is_read_back(const GpuOp* op) {
  return op && op->kind == OpKind::memcpy && op->direction == Direction::d2h && op->bytes >= 0 &&
         op->bytes < kBulkBytes;
}

bool is_pooled(const std::string& call) { return call.find("Async") != call.npos; }

NameId kernel_name(const GpuOp* op) { return op && op->kind == OpKind::kernel ? op->name : 0; }

}  // namespace

void IdleFinder::Bucket::add(Interval time, std::int64_t ns, PathId path, NameId name) {
  if (ns <= 0) return;
  tally.add(time, ns);
  by_path[path] += ns;
  if (name != 0) by_name[name] += ns;
}

void IdleFinder::add(const IdleGap& gap) {
  // Starting a range's first work and waiting for its last are the price of measuring it.
  const bool at_edge = !gap.before || !gap.after;
  if (at_edge && gap.is_short) return;
  const bool may_compile =
      gap.after && (gap.after->kind == OpKind::kernel ? index_.is_first_launch(*gap.after)
                                                      : gap.time.start < context_.steady_start_ns);
  const bool compiles =
      !gap.is_short && may_compile && std::ranges::any_of(gap.pieces, [&](const Piece& piece) {
        return piece.call && index_.kind_of(*piece.call) == CallKind::module_loading;
      });
  std::int64_t left_ns = 0;
  for (const Piece& piece : gap.pieces) {
    if (!claim(piece, gap, compiles)) left_ns += piece.time.length();
  }
  if (!at_edge && gap.launch) add_overhead(gap, left_ns);
}

bool IdleFinder::claim(const Piece& piece, const IdleGap& gap, bool compiles) {
  const std::int64_t ns = piece.time.length();
  const PathId path = gap.is_short ? gap.path : piece.path;
  if (piece.cause == Cause::profiler) return true;
  // A library starts itself, and loads its code, with a cudaFree that frees nothing.
  const bool starts_library = piece.cause == Cause::allocation && ns > kLibraryStartNs &&
                              piece.time.start < context_.steady_start_ns &&
                              index_.name(piece.activity).ends_with("Free");
  if (piece.cause == Cause::allocation && !starts_library) {
    allocations_.add(piece.time, ns, path, piece.activity);
    if (piece.time.start < context_.steady_start_ns) warm_up_allocation_ns_ += ns;
    return true;
  }
  // Code that the program loads in a gap was most likely compiled in it, unless the gap's range
  // says that something else went on.
  const bool compiling = compiles && piece.is_host_work() && piece.cause != Cause::mpi &&
                         piece.cause != Cause::file_io && index_.launches_work(piece.path);
  const bool slow_first_launch = piece.cause == Cause::launch && ns > kShortGapNs &&
                                 piece.call == gap.launch && kernel_name(gap.after) != 0 &&
                                 index_.is_first_launch(*gap.after);
  if (piece.cause == Cause::module_loading || compiling || slow_first_launch || starts_library) {
    first_launches_.add(piece.time, ns, path, kernel_name(gap.after));
    return true;
  }
  if (const GpuOp* op = piece.call ? index_.first_op_of(*piece.call) : nullptr;
      op && is_slow_pageable(*op)) {
    staging_ns_ += ns;
    return true;
  }
  const bool stands_apart = ns >= kBriefestWorkNs && !index_.launches_work(piece.path);
  if (piece.is_host_work() && (!gap.is_short || stands_apart)) {
    host_.push_back({piece, gap.time, gap.before, gap.after, gap.wait});
    return true;
  }
  if (gap.is_short) return false;
  if (piece.cause == Cause::synchronization && ns > kShortGapNs) {
    if (overlap(index_.busy_elsewhere(piece.time, context_.view.device), piece.time) > ns / 2) {
      waits_.add(piece.time, ns, path, piece.activity);
      other_device_ns_ += ns;
    } else {
      blind_wait_ns_ += ns;
    }
    return true;
  }
  return piece.cause == Cause::dependency || piece.cause == Cause::unexplained;
}

void IdleFinder::add_overhead(const IdleGap& gap, std::int64_t ns) {
  if (gap.wait) {
    const bool read_back = is_read_back(gap.before);
    read_backs_ += read_back ? 1 : 0;
    const std::int64_t copy_ns = read_back ? time_of(*gap.before).length() : 0;
    // In a long gap, more than the usual delay is the fault of a slow launch.
    const std::int64_t own_ns = gap.is_short ? ns : std::min(ns, kShortGapNs / 2);
    waits_.add(gap.time, own_ns + copy_ns - kQueuedGapNs, gap.path, gap.wait->name);
    ns -= own_ns;
  } else if (const Piece& first = gap.pieces.front();
             first.cause == Cause::allocation && !is_pooled(index_.name(first.activity))) {
    // Freeing waits for the device, so the call also drained the queue.
    allocations_.add(gap.time, ns - kQueuedGapNs, gap.path, first.activity);
    return;
  }
  const bool queue_was_empty = gap.launch->end_ns + kLaunchLatencyNs > gap.time.start;
  if (queue_was_empty && index_.first_op_of(*gap.launch) == gap.after && ns > 0) {
    launches_.add(gap.time, ns, gap.path, kernel_name(gap.after));
    launched_ns_ += time_of(*gap.before).length();
    if (gap.is_short) usual_gaps_[{label_of(gap.before), label_of(gap.after)}].add(gap.time);
  }
}

void IdleFinder::add_launching(const HostPiece& part) {
  Bucket& bucket = part.wait ? waits_ : launches_;
  bucket.tally.lengthen(part.piece.time.length());
  bucket.by_path[part.piece.path] += part.piece.time.length();
}

// Where launching takes nearly as long as a short gap may, its slower instances are no new cause.
void IdleFinder::take_slow_launches() {
  constexpr std::int64_t kFewestUsual = 10;
  std::erase_if(host_, [&](const HostPiece& part) {
    const auto usual = usual_gaps_.find({label_of(part.before), label_of(part.after)});
    const bool is_launching = usual != usual_gaps_.end() && usual->second.count() >= kFewestUsual &&
                              part.gap.length() < 3 * usual->second.mean_ns() &&
                              index_.launches_work(part.piece.path);
    if (is_launching) add_launching(part);
    return is_launching;
  });
}

void IdleFinder::report() {
  take_slow_launches();
  for (const HostPiece& part : find_host_work(std::move(host_), context_)) add_launching(part);
  report_launches();
  report_waits();
  report_allocations();
  report_first_launches();
}

/// The innermost range that holds most of the bucket's time.
std::string IdleFinder::where(const Bucket& bucket, std::string otherwise,
                              std::int64_t most_instances) const {
  std::map<PathId, std::int64_t> ns = bucket.by_path;
  std::int64_t all_ns = 0;
  for (const auto& entry : ns) all_ns += entry.second;
  for (auto inner = ns.rbegin(); inner != ns.rend() && inner->first != kNoRange; ++inner) {
    const auto [path, path_ns] = *inner;
    if (path_ns > all_ns / 2 && context_.places.is_telling(path) &&
        index_.tree()[path].count <= most_instances)
      return context_.places.range(path);
    ns[index_.tree()[path].parent] += path_ns;
  }
  return otherwise;
}

std::string IdleFinder::main_kernel(const Bucket& bucket) const {
  if (bucket.by_name.empty()) return "CUDA calls";
  return context_.places.operation({.name = greatest(bucket.by_name)->first});
}

void IdleFinder::report_launches() {
  const Tally& tally = launches_.tally;
  if (!context_.matters(tally.ns()) || tally.count() == 0) return;
  const std::int64_t launches = tally.count();
  const double gap_ns = tally.mean_ns();
  const double work_ns = static_cast<double>(launched_ns_) / launches;
  context_.add(
      {.id = "launch_bound",
       // A range around each single launch says less than the kernel's name.
       .where = where(launches_, main_kernel(launches_), index_.ops().size() / 2),
       .saving_ns = tally.ns(),
       .evidence = {{"gaps", launches}, {"mean_gap_ns", gap_ns}, {"mean_operation_ns", work_ns}},
       .summary =
           fmt::format("The host cannot launch fast enough: {} times the GPU ran dry, for {} "
                       "after an operation of {} on average.",
                       launches, format_duration(gap_ns), format_duration(work_ns)),
       .advice = "Fuse the kernels, give each more work, or launch them as one CUDA graph."},
      tally);
}

void IdleFinder::report_waits() {
  const Tally& tally = waits_.tally;
  if (!context_.matters(tally.ns()) || tally.count() == 0) return;
  const std::string call =
      waits_.by_name.empty() ? "A wait" : index_.name(greatest(waits_.by_name)->first);
  const bool reads = read_backs_ * 4 >= tally.count();
  context_.add(
      {.id = "sync_stall",
       .where = where(waits_, call),
       .saving_ns = tally.ns(),
       .evidence = {{"gaps", tally.count()},
                    {"mean_gap_ns", tally.mean_ns()},
                    {"read_backs", read_backs_}},
       .summary =
           fmt::format("{} keeps draining the queue: {} gaps of {} on average{}.", call,
                       tally.count(), format_duration(tally.mean_ns()),
                       reads ? fmt::format(", around {} small read-backs", read_backs_) : ""),
       .advice = other_device_ns_ > tally.ns() / 2
                     ? "The host waits for another device while this one has nothing queued. "
                       "Launch on every device first, then synchronise."
                 : reads
                     ? "Keep the value on the device, or read it less often, or a step late "
                       "through pinned memory and an event."
                     : "Synchronise only where the host needs a result: a stream keeps its work "
                       "in order without it."},
      tally);
}

void IdleFinder::report_allocations() {
  const Tally& tally = allocations_.tally;
  if (!context_.matters(tally.ns())) return;
  const std::string call = index_.name(greatest(allocations_.by_name)->first);
  const bool in_warm_up = warm_up_allocation_ns_ > tally.ns() / 2;
  context_.add(
      {.id = "allocation",
       .where = where(allocations_, call),
       .saving_ns = tally.ns(),
       .evidence = {{"gaps", tally.count()}, {"warm_up_ns", warm_up_allocation_ns_}},
       .summary =
           fmt::format("The GPU waits while the host takes or frees memory{}, above all in {}.",
                       in_warm_up ? " in warm-up" : "", call),
       .advice = in_warm_up ? "This is set-up, paid once. Fewer, larger allocations take less time."
                 : is_pooled(call)
                     ? "Allocate once, outside the loop, or raise the pool's release threshold."
                     : "Allocate once, outside the loop, or from a pool (cudaMallocAsync)."},
      tally);
}

void IdleFinder::report_first_launches() {
  const Tally& tally = first_launches_.tally;
  if (!context_.matters(tally.ns())) return;
  context_.add(
      {.id = "first_launch",
       .where = main_kernel(first_launches_),
       .saving_ns = tally.ns(),
       .evidence = {{"kernels", first_launches_.by_name.size()}},
       .summary = "The GPU waits while code is loaded or compiled for its first launch.",
       .advice =
           "Warm up before you time anything. Build for this GPU's architecture, and keep the "
           "compiler's cache from run to run."},
      tally);
}

}  // namespace kerf
