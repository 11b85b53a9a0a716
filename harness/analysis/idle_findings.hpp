#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "harness/analysis/host_findings.hpp"

namespace kerf {

/// Takes a timeline's gaps one by one, and gives each part of each to at most one finding:
/// `sync_stall`, `launch_bound`, `allocation`, `first_launch`, `host_work` or `stutter`.
class IdleFinder {
 public:
  explicit IdleFinder(FindingContext& context) : context_(context), index_(context.view.index()) {}

  void add(const IdleGap& gap);
  void report();

  /// Idle time inside the calls that stage pageable copies, which `pageable_copy` claims.
  [[nodiscard]] std::int64_t staging_ns() const { return staging_ns_; }
  /// Time in which the host waited for the device, and the device had no work on record.
  [[nodiscard]] std::int64_t blind_wait_ns() const { return blind_wait_ns_; }

 private:
  /// A tally, with its time by range and by the name of a call or kernel.
  struct Bucket {
    Tally tally;
    std::map<PathId, std::int64_t> by_path;
    std::map<NameId, std::int64_t> by_name;
    void add(Interval time, std::int64_t ns, PathId path, NameId name);
  };

  /// Whether a finding other than those about launching and synchronising takes the piece.
  bool claim(const Piece& piece, const IdleGap& gap, bool compiles);
  void add_overhead(const IdleGap& gap, std::int64_t ns);
  void add_launching(const HostPiece& part);
  void take_slow_launches();
  [[nodiscard]] std::string where(const Bucket& bucket, std::string otherwise,
                                  std::int64_t most_instances = kNever) const;
  [[nodiscard]] std::string main_kernel(const Bucket& bucket) const;
  void report_launches();
  void report_waits();
  void report_allocations();
  void report_first_launches();

  FindingContext& context_;
  const TraceIndex& index_;
  Bucket launches_;
  Bucket waits_;
  Bucket allocations_;
  Bucket first_launches_;
  std::vector<HostPiece> host_;
  /// The short gaps in which the queue was empty, by the operations on either side.
  std::map<std::pair<OpLabel, OpLabel>, Tally> usual_gaps_;
  std::int64_t launched_ns_ = 0;
  std::int64_t read_backs_ = 0;
  std::int64_t warm_up_allocation_ns_ = 0;
  std::int64_t other_device_ns_ = 0;
  std::int64_t staging_ns_ = 0;
  std::int64_t blind_wait_ns_ = 0;
};

}  // namespace kerf
