#include "harness/analysis/children.hpp"

#include <ranges>
#include <unordered_map>
#include <utility>

namespace kerf {
namespace {

/// A wait or a dispatch that has nothing to wait for is over within this time.
constexpr std::int64_t kPromptNs = 10'000;

struct Bound {
  std::int64_t time = kNever;
  bool awaited = false;
};

Bound next_in_stream(const TraceIndex& index, const GpuOp* next) {
  if (!next) return {};
  const ApiCall* call = index.call_of(*next);
  return {next->start_ns, call && next->start_ns - call->start_ns > 2 * kPromptNs};
}

Bound next_wait(const TraceIndex& index, const GpuOp& parent) {
  const ApiCall* launch = index.call_of(parent);
  if (!launch) return {};
  const auto& calls = index.trace().calls;
  const HostThread& thread = index.thread_of(*launch);
  const auto end_of = [&](std::uint32_t i) { return calls[i].end_ns; };
  auto wait =
      std::ranges::lower_bound(thread.waits, std::max(parent.end_ns, launch->end_ns), {}, end_of);
  if (wait == thread.waits.end()) return {};
  const std::int64_t since = calls[*wait].start_ns;
  if (const GpuOp* copy = index.first_op_of(calls[*wait])) return next_in_stream(index, copy);
  // A call does not say which stream it waits for, so waits in a row count as one.
  const auto follows_at_once = [&](const ApiCall& next) {
    return index.kind_of(next) == CallKind::synchronization &&
           next.start_ns - end_of(*wait) < kPromptNs / 4;
  };
  while (wait + 1 != thread.waits.end() && follows_at_once(calls[wait[1]])) ++wait;
  return {end_of(*wait), end_of(*wait) - since > kPromptNs};
}

}  // namespace

std::vector<ChildWork> find_child_work(const DeviceView& view,
                                       const std::vector<std::string>& parent_kernels) {
  const TraceIndex& index = view.index();
  const auto& launches = view.trace().launches;
  if (parent_kernels.empty() && std::ranges::none_of(launches, &Launch::launches_children))
    return {};

  std::unordered_map<NameId, bool> declared;
  const auto is_parent = [&](const GpuOp& op) {
    if (op.kind != OpKind::kernel) return false;
    if (op.launch != kNone && launches[op.launch].launches_children) return true;
    const auto [known, is_new] = declared.try_emplace(op.name);
    if (is_new) {
      known->second = std::ranges::any_of(parent_kernels, [&](const std::string& part) {
        return index.name(op.name).find(part) != std::string::npos;
      });
    }
    return known->second;
  };

  std::vector<ChildWork> work;
  std::map<std::pair<ProcessId, std::uint32_t>, const GpuOp*> next_by_stream;
  for (const GpuOp* later : std::views::reverse(view.ops)) {
    const GpuOp& op = *later;
    const GpuOp* next = std::exchange(next_by_stream[{op.process, op.stream}], &op);
    if (!is_parent(op)) continue;
    const Bound end =
        std::ranges::min(next_in_stream(index, next), next_wait(index, op), {}, &Bound::time);
    if (end.time != kNever && end.time - op.end_ns > kPromptNs) {
      work.push_back({{op.end_ns, end.time}, &op, end.awaited});
    }
  }
  std::ranges::reverse(work);
  return work;
}

}  // namespace kerf
