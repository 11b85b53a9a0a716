#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "harness/analysis/trace_index.hpp"

namespace kerf {

/// The part of one trace that is analysed.
struct Scope {
  const TraceIndex* index = nullptr;
  /// The trace's place among the inputs.
  std::size_t trace = 0;
  /// Indices into Trace::ranges, in order of time. With none, the whole trace.
  std::vector<std::uint32_t> ranges;
  /// Paths are reported from below this one.
  PathId root = kNoRange;
  /// The ranges count as closed from here on.
  std::int64_t end_ns = kNever;

  /// When each process had one of `ranges` open.
  [[nodiscard]] std::map<ProcessId, Intervals> windows() const;
};

/// Time after a kernel in which its children ran.
struct ChildWork {
  Interval time;
  const GpuOp* parent = nullptr;
  /// Something was waiting when it ended, so the children took all of this time.
  bool awaited = false;
};

/// What one device did in a scope: the material of one timeline.
struct DeviceView {
  const Scope* scope = nullptr;
  std::uint16_t device = 0;
  /// By their start. Never empty.
  std::vector<const GpuOp*> ops;
  std::vector<ProcessId> processes;
  /// Several stretches if the scope has several ranges.
  Intervals span;
  Intervals kernels;
  /// The next four lie in `span`, and apart from one another. The rest of it is idle.
  Intervals busy;
  Intervals other_work;
  Intervals children;
  Intervals lost;
  std::vector<ChildWork> child_work;

  [[nodiscard]] const TraceIndex& index() const { return *scope->index; }
  [[nodiscard]] const Trace& trace() const { return index().trace(); }
  [[nodiscard]] Interval extent() const { return {span.front().start, span.back().end}; }
  /// Null if the trace does not describe the device.
  [[nodiscard]] const TraceDevice* description() const;
  /// Whether the two are the same physical GPU.
  [[nodiscard]] bool shares_gpu_with(const DeviceView& other) const;
};

const TraceDevice* find_device(const Trace& trace, std::uint16_t device);

/// One for each device that has work in each scope. The scopes must outlive them.
std::vector<DeviceView> view_devices(std::span<const Scope> scopes,
                                     const std::vector<std::string>& parent_kernels);

}  // namespace kerf
