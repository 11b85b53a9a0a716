#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "harness/analysis/device_view.hpp"
#include "harness/analysis/gaps.hpp"

namespace kerf {

/// Up to this, a gap is the price of launching or synchronising, whatever the host does in it.
inline constexpr std::int64_t kShortGapNs = 50'000;
/// The same where a framework dispatches each launch.
inline constexpr std::int64_t kFrameworkGapNs = 250'000;
/// Host work in a range of its own has a place from this length on, in any gap.
inline constexpr std::int64_t kBriefestWorkNs = 10'000;
/// A copy of less than this brings a few numbers, not an array.
inline constexpr std::int64_t kBulkBytes = 4096;

/// A part of a gap with one cause and, unless the gap is very brief, one place.
struct Piece {
  Interval time;
  Cause cause = Cause::unexplained;
  PathId path = kNoRange;
  /// The call, or else the framework's operation, that the thread was in.
  NameId activity = 0;
  const ApiCall* call = nullptr;
  const HostSample* sample = nullptr;

  /// The program's own doing, which includes CUDA calls that neither start nor wait for work.
  [[nodiscard]] bool is_host_work() const {
    return cause <= Cause::asleep || cause == Cause::other_call;
  }
};

struct IdleGap {
  Interval time;
  /// The operations on either side. One is null at an end of a range.
  const GpuOp* before = nullptr;
  const GpuOp* after = nullptr;
  /// The call that launched `after`.
  const ApiCall* launch = nullptr;
  /// The first call in the gap that waited for the device, or else the blocking copy before it.
  const ApiCall* wait = nullptr;
  /// Where that wait was, or else the launch.
  PathId path = kNoRange;
  bool is_short = true;
  /// They tile `time`, in order.
  std::vector<Piece> pieces;
};

/// Calls `visit` for each idle stretch of the view, in order of time.
void for_each_gap(const DeviceView& view, const std::function<void(const IdleGap&)>& visit);

}  // namespace kerf
