#include "harness/export/labels.hpp"

#include <fmt/format.h>

#include <array>

#include "harness/trace/kernel_names.hpp"

namespace kerf {
namespace {

Shade shade_of(Cause cause) {
  switch (cause) {
    case Cause::host_code:
      return Shade::host_code;
    case Cause::file_io:
    case Cause::mpi:
    case Cause::asleep:
      return Shade::host_wait;
    case Cause::synchronization:
    case Cause::copy_call:
      return Shade::synchronization;
    case Cause::allocation:
    case Cause::module_loading:
      return Shade::allocation;
    case Cause::launch:
    case Cause::dispatch:
      return Shade::launch;
    default:
      return is_unobserved(cause) ? Shade::unobserved : Shade::other;
  }
}

std::string describe(const GpuOp& op) {
  if (op.kind == OpKind::memset) return "memset";
  if (op.kind == OpKind::graph) return "graph";
  constexpr std::array kDirections = {"",           " to device",  " to host", " within device",
                                      " to a peer", " within host"};
  constexpr std::array kMemories = {"", ", pageable", ", pinned", "", ", managed"};
  return fmt::format("copy{}{}", kDirections.at(static_cast<std::size_t>(op.direction)),
                     kMemories.at(static_cast<std::size_t>(op.memory)));
}

}  // namespace

template <class Describe>
std::uint32_t Labels::find_or_add(const Key& key, Describe describe) {
  const auto [entry, is_new] = indices_.try_emplace(key, labels_.size());
  if (is_new) labels_.push_back({describe(), std::get<Shade>(key)});
  return entry->second;
}

// Kernels come first and all at once, since a short name depends on all the others.
Labels::Labels(std::span<const Trace> traces) : traces_(traces) {
  for (std::size_t trace = 0; trace < traces.size(); ++trace) {
    for (const GpuOp& op : traces[trace].ops) {
      if (op.kind == OpKind::kernel) of_op(trace, op);
    }
  }
  std::vector<std::string> names;
  names.reserve(labels_.size());
  for (const auto& label : labels_) names.push_back(label.text);
  names = short_kernel_names(names);
  for (std::size_t i = 0; i < names.size(); ++i) labels_[i].text = std::move(names[i]);
}

std::uint32_t Labels::of_op(std::size_t trace, const GpuOp& op) {
  if (op.kind == OpKind::kernel) return of_name(trace, op.name, Shade::kernel);
  const auto traits = std::uint64_t{1} << 32 | static_cast<unsigned>(op.kind) << 16 |
                      static_cast<unsigned>(op.direction) << 8 | static_cast<unsigned>(op.memory);
  const Shade shade = op.kind == OpKind::graph ? Shade::kernel : Shade::copy;
  return find_or_add({shade, 0, traits}, [&] { return describe(op); });
}

std::uint32_t Labels::of_name(std::size_t trace, NameId name, Shade shade) {
  return find_or_add({shade, trace, name}, [&] { return (*traces_[trace].names)[name]; });
}

std::uint32_t Labels::of_gap(std::size_t timeline_index, const TimelineGaps& timeline,
                             const Gap& gap) {
  const auto traits = std::uint64_t{gap.place} << 8 | static_cast<unsigned>(gap.cause);
  return find_or_add({shade_of(gap.cause), timeline_index, traits}, [&] {
    const std::string& place = timeline.places[gap.place];
    return fmt::format("{}{}{}", to_string(gap.cause), place.empty() ? "" : ": ", place);
  });
}

}  // namespace kerf
