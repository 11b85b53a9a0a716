#include "harness/analysis/naming.hpp"

#include "harness/trace/kernel_names.hpp"

namespace kerf {

KernelNames::KernelNames(std::span<const DeviceView> views, std::span<const Scope> scopes) {
  for (const Scope& scope : scopes) {
    std::vector<bool> used(scope.index->trace().names->size());
    for (const DeviceView& view : views) {
      if (view.scope != &scope) continue;
      for (const GpuOp* op : view.ops) {
        if (op->kind == OpKind::kernel) used[op->name] = true;
      }
    }
    for (const CountedLaunch& launch : scope.index->trace().counted) used[launch.name] = true;
    for (NameId name = 0; name < used.size(); ++name) {
      if (used[name]) names_[scope.index->name(name)];
    }
  }
  std::vector<std::string> traced;
  traced.reserve(names_.size());
  for (const auto& entry : names_) traced.push_back(entry.first);
  auto brief = short_kernel_names(traced);
  for (std::size_t i = 0; i < traced.size(); ++i) {
    names_[traced[i]] = {std::move(brief[i]), demangle(traced[i])};
  }
}

OpLabel label_of(const GpuOp* op) {
  if (!op) return 0;
  const OpLabel detail = op->kind == OpKind::kernel ? op->name : static_cast<NameId>(op->direction);
  return (static_cast<OpLabel>(op->kind) + 1) << 32 | detail;
}

Places::Places(const DeviceView& view, const KernelNames& kernels)
    : view_(view), kernels_(kernels), span_ns_(total(view.span)) {
  const auto& ranges = view.scope->ranges;
  if (ranges.empty()) return;
  const RangeTree& tree = view.index().tree();
  enclosing_ = tree.path_of(ranges.front());
  if (ranges.size() > 1) enclosing_ = tree[enclosing_].parent;
}

bool Places::is_telling(PathId path) const {
  const RangeTree& tree = view_.index().tree();
  if (tree.within(enclosing_, path)) return false;
  return tree[path].count > 1 || !view_.index().launches_work(path) ||
         tree[path].host_ns < span_ns_ - span_ns_ / 10;
}

std::string Places::range(PathId path) const {
  return view_.index().tree().text(path, view_.scope->root);
}

std::string Places::operation(const GpuOp& op) const {
  if (op.kind == OpKind::kernel) return kernels_[view_.index().name(op.name)].brief;
  if (op.kind != OpKind::memcpy) return op.kind == OpKind::memset ? "memset" : "graph";
  constexpr const char* kCopies[] = {"copy",     "h2d copy", "d2h copy",
                                     "d2d copy", "p2p copy", "h2h copy"};
  return kCopies[static_cast<std::size_t>(op.direction)];
}

std::string Places::between(const GpuOp* before, const GpuOp* after) const {
  if (before && after) return "between " + operation(*before) + " and " + operation(*after);
  if (before) return "after " + operation(*before);
  return after ? "before " + operation(*after) : "a range that launches nothing";
}

std::string Places::function(NameId name) const {
  return short_kernel_names({view_.index().name(name)}).front();
}

}  // namespace kerf
