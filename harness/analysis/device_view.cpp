#include "harness/analysis/device_view.hpp"

#include <set>

#include "harness/analysis/children.hpp"

namespace kerf {
namespace {

/// The scope's operations and spans by device, as yet in no order.
std::map<std::uint16_t, DeviceView> select(const Scope& scope) {
  std::map<std::uint16_t, DeviceView> views;
  if (scope.ranges.empty()) {
    for (const GpuOp* op : scope.index->ops()) views[op->device].ops.push_back(op);
    for (auto& [device, view] : views) {
      view.span = {{view.ops.front()->start_ns,
                    (*std::ranges::max_element(view.ops, {}, &GpuOp::end_ns))->end_ns}};
    }
    return views;
  }
  for (const auto& [process, windows] : scope.windows()) {
    std::set<std::uint16_t> used;
    for (const Interval window : windows) {
      std::map<std::uint16_t, Interval> reach;
      for (const GpuOp* op : scope.index->launched_during(window)) {
        if (op->process != process) continue;
        views[op->device].ops.push_back(op);
        Interval& time = reach.try_emplace(op->device, window).first->second;
        time = {std::min(time.start, op->start_ns), std::max(time.end, op->end_ns)};
      }
      for (const auto& [device, time] : reach) {
        used.insert(device);
        views[device].span.push_back(time);
      }
    }
    for (const std::uint16_t device : used) {
      views[device].span.insert(views[device].span.end(), windows.begin(), windows.end());
    }
  }
  return views;
}

void add_own_work(DeviceView& view, const std::vector<std::string>& parent_kernels) {
  sort_by(view.ops, [](const GpuOp* op) { return op->start_ns; });
  for (const GpuOp* op : view.ops) {
    if (std::ranges::find(view.processes, op->process) == view.processes.end()) {
      view.processes.push_back(op->process);
    }
    if (op->end_ns == op->start_ns) continue;
    append(view.busy, time_of(*op));
    if (op->kind == OpKind::kernel || op->kind == OpKind::graph) append(view.kernels, time_of(*op));
  }
  view.child_work = find_child_work(view, parent_kernels);
  for (const ChildWork& work : view.child_work) {
    view.children.push_back(work.time);
    view.span.push_back({work.parent->start_ns, work.time.end});
  }
  // A span of no length merges to nothing, and still has a place in time.
  const Interval first = view.span.front();
  view.span = merged(std::move(view.span));
  if (view.span.empty()) view.span = {first};
  view.children = subtract(merged(std::move(view.children)), view.busy);
}

void add_other_work(DeviceView& view, std::span<const DeviceView> views) {
  std::vector<Interval> work;
  for (const DeviceView& other : views) {
    const bool has_more =
        &other == &view ? !view.scope->ranges.empty() : view.shares_gpu_with(other);
    if (!has_more) continue;
    const Intervals busy = other.index().busy_during(view.extent(), other.device);
    work.insert(work.end(), busy.begin(), busy.end());
  }
  view.other_work = subtract(intersect(merged(std::move(work)), view.span), view.busy);
  view.children = subtract(view.children, view.other_work);
}

void add_lost_work(DeviceView& view) {
  const auto uses_device = [&](ProcessId process) {
    return std::ranges::find(view.processes, process) != view.processes.end();
  };
  std::vector<Interval> lost;
  const auto add = [&](Interval time) {
    lost.push_back(
        {std::max(time.start, view.extent().start), std::min(time.end, view.extent().end)});
  };
  for (const BlindSpot& spot : view.trace().blind_spots) {
    if (uses_device(spot.process)) add(time_of(spot));
  }
  for (const LostWork& work : view.index().lost_work()) {
    if (work.device ? *work.device == view.device : uses_device(work.process)) add(work.time);
  }
  view.lost = intersect(merged(std::move(lost)), view.span);
  for (const Intervals* known : {&view.busy, &view.other_work, &view.children}) {
    view.lost = subtract(view.lost, *known);
  }
}

}  // namespace

std::map<ProcessId, Intervals> Scope::windows() const {
  std::map<ProcessId, Intervals> open;
  for (const std::uint32_t i : ranges) {
    const TraceRange& range = index->trace().ranges[i];
    append(open[range.process], {range.start_ns, std::min(range.end_ns, end_ns)});
  }
  return open;
}

const TraceDevice* find_device(const Trace& trace, std::uint16_t device) {
  const auto found = std::ranges::find(trace.devices, device, &TraceDevice::index);
  return found == trace.devices.end() ? nullptr : &*found;
}

const TraceDevice* DeviceView::description() const { return find_device(trace(), device); }

bool DeviceView::shares_gpu_with(const DeviceView& other) const {
  if (scope == other.scope) return device == other.device;
  const TraceDevice* mine = description();
  const TraceDevice* theirs = other.description();
  return mine && theirs && mine->identity && mine->identity == theirs->identity;
}

std::vector<DeviceView> view_devices(std::span<const Scope> scopes,
                                     const std::vector<std::string>& parent_kernels) {
  std::vector<DeviceView> views;
  for (const Scope& scope : scopes) {
    for (auto& [device, view] : select(scope)) {
      view.scope = &scope;
      view.device = device;
      add_own_work(view, parent_kernels);
      views.push_back(std::move(view));
    }
  }
  for (DeviceView& view : views) {
    add_other_work(view, views);
    add_lost_work(view);
  }
  return views;
}

}  // namespace kerf
