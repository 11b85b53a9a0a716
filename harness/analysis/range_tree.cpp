#include "harness/analysis/range_tree.hpp"

#include <map>
#include <unordered_map>

#include "harness/analysis/track.hpp"

namespace kerf {
namespace {

// Every path is spelt out in a report, so endless recursion must not make endless paths.
constexpr int kDeepest = 64;
constexpr std::size_t kFewestNumberedNames = 8;

std::string without_numbers(std::string_view name) {
  std::string pattern;
  for (const char letter : name) {
    const bool number = (letter >= '0' && letter <= '9') || letter == '#';
    if (!number || !pattern.ends_with('#')) pattern += number ? '#' : letter;
  }
  return pattern;
}

/// The name under which each range name is reported. Numbered names that recur, such as those of
/// a network's layers, are places and stay as they are.
std::unordered_map<NameId, std::string> reported_names(const Trace& trace,
                                                       const std::vector<std::uint32_t>& ranges) {
  std::unordered_map<NameId, std::size_t> uses;
  for (const std::uint32_t range : ranges) ++uses[trace.ranges[range].name];
  struct Family {
    std::vector<NameId> names;
    std::size_t uses = 0;
  };
  std::unordered_map<std::string, Family> families;
  for (const auto& [name, count] : uses) {
    Family& family = families[without_numbers((*trace.names)[name])];
    family.names.push_back(name);
    family.uses += count;
  }
  const std::size_t processes = std::max<std::size_t>(1, trace.processes.size());
  std::unordered_map<NameId, std::string> reported;
  for (const auto& [pattern, family] : families) {
    const bool counts_steps =
        pattern == "ProfilerStep#" || (family.names.size() >= kFewestNumberedNames &&
                                       family.uses < 2 * processes * family.names.size());
    for (const NameId name : family.names) {
      reported[name] = counts_steps ? pattern : (*trace.names)[name];
    }
  }
  return reported;
}

}  // namespace

RangeTree::RangeTree(const Trace& trace) : trace_(&trace), path_of_(trace.ranges.size(), kNoRange) {
  for (std::uint32_t i = 0; i < trace.ranges.size(); ++i) {
    const TraceRange& range = trace.ranges[i];
    if (range.kind != RangeKind::operation && range.end_ns >= range.start_ns) ranges_.push_back(i);
  }
  sort_by(ranges_, [&](std::uint32_t i) { return nesting_order(time_of(trace.ranges[i])); });

  const auto names = reported_names(trace, ranges_);
  std::map<std::pair<PathId, std::string_view>, PathId> children;
  std::map<std::pair<ProcessId, std::uint32_t>, std::vector<std::uint32_t>> open_by_thread;
  for (const std::uint32_t i : ranges_) {
    const TraceRange& range = trace.ranges[i];
    auto& open = open_by_thread[{range.process, range.thread}];
    while (!open.empty() && trace.ranges[open.back()].end_ns <= range.start_ns) open.pop_back();
    PathId parent = kNoRange;
    for (auto outer = open.rbegin(); outer != open.rend() && outer - open.rbegin() < kDeepest;
         ++outer) {
      if (trace.ranges[*outer].end_ns < range.end_ns) continue;
      parent = path_of_[*outer];
      break;
    }
    open.push_back(i);
    if (paths_[parent].depth == kDeepest) parent = paths_[parent].parent;
    const std::string& name = names.at(range.name);
    const auto [child, is_new] = children.try_emplace({parent, name}, paths_.size());
    if (is_new) {
      paths_.push_back(
          {parent, paths_[parent].depth + 1, name, (*trace.names)[range.domain] == "MPI"});
    }
    path_of_[i] = child->second;
    ++paths_[child->second].count;
    paths_[child->second].host_ns += time_of(range).length();
  }
}

std::string RangeTree::text(PathId path, PathId root) const {
  const PathId parent = paths_[path].parent;
  if (parent == kNoRange || parent == root) return paths_[path].name;
  return text(parent, root) + '/' + paths_[path].name;
}

bool RangeTree::within(PathId path, PathId outer) const {
  while (path > outer) path = paths_[path].parent;
  return path == outer;
}

std::vector<std::uint32_t> RangeTree::find(std::string_view name) const {
  std::vector<bool> matches(paths_.size());
  const std::string tail = '/' + std::string(name);
  for (PathId path = 1; path < paths_.size(); ++path) {
    matches[path] = name.ends_with(paths_[path].name) && ('/' + text(path)).ends_with(tail);
  }
  std::vector<std::uint32_t> found;
  for (const std::uint32_t i : ranges_) {
    if (matches[path_of_[i]] || (*trace_->names)[trace_->ranges[i].name] == name) {
      found.push_back(i);
    }
  }
  return found;
}

std::vector<std::uint32_t> RangeTree::opened_during(Interval time, ProcessId process) const {
  const auto start_of = [&](std::uint32_t i) { return trace_->ranges[i].start_ns; };
  std::vector<std::uint32_t> found;
  for (auto i = std::ranges::lower_bound(ranges_, time.start, {}, start_of);
       i != ranges_.end() && start_of(*i) < time.end; ++i) {
    if (trace_->ranges[*i].process == process) found.push_back(*i);
  }
  return found;
}

}  // namespace kerf
