#include "harness/analysis/notes.hpp"

#include <fmt/format.h>

#include <cctype>
#include <set>

#include "harness/analysis/finding_context.hpp"
#include "harness/analysis/kernels.hpp"
#include "reports/format.hpp"

namespace kerf {
namespace {

using Notes = std::vector<std::string>;

void note_traces(std::span<const Trace> traces, Notes& notes) {
  std::vector<const Trace*> empty;
  std::set<std::string> said;
  bool whole_graphs = false;
  for (const Trace& trace : traces) {
    if (!has_gpu_work(trace)) empty.push_back(&trace);
    for (const std::string& problem : trace.problems) {
      if (problem.empty() || !said.insert(problem).second) continue;
      notes.push_back(problem.ends_with('.') || problem.find('\n') != problem.npos ? problem
                                                                                   : problem + '.');
    }
    whole_graphs = whole_graphs || std::ranges::count(trace.ops, OpKind::graph, &GpuOp::kind) > 0;
  }
  if (!empty.empty()) {
    notes.push_back(fmt::format(
        "{}: {}{}.", empty.front()->source, why_no_work(*empty.front()),
        empty.size() > 1 ? fmt::format("; {} more traces have none", empty.size() - 1) : ""));
  }
  if (whole_graphs) {
    notes.emplace_back(
        "Graphs were traced whole: they count as busy time, and their kernels are not listed. To "
        "see those, give nsys --cuda-graph-trace=node.");
  }
}

void note_health(const Health& health, Notes& notes) {
  if (health.cut) {
    notes.emplace_back("The trace was cut before the program ended: this covers what was saved.");
  }
  std::string faults;
  for (const auto& [count, what] :
       {std::pair{health.dropped, "were dropped"}, std::pair{health.zero_stamped, "have no times"},
        std::pair{health.unmatched, "lack their launch call or their kernel"},
        std::pair{health.clock_skewed, "start before their launch"}}) {
    if (count > 0) faults += fmt::format("{}{} {}", faults.empty() ? "" : ", ", count, what);
  }
  if (!faults.empty()) notes.push_back(fmt::format("Of the records, {}.", faults));
}

void note_unexplained(const Diagnosis& diagnosis, Notes& notes) {
  for (const Timeline& timeline : diagnosis.timelines) {
    const auto cause = timeline.idle_by_cause.find("unexplained");
    if (cause == timeline.idle_by_cause.end() || cause->second <= timeline.span_ns / 10) continue;
    notes.emplace_back(
        "Unexplained time has no launch call on record, or work that was launched and did not "
        "start. Another process may have had the GPU, or the trace may lack some records.");
    return;
  }
}

void note_missing_kernels(const Diagnosis& diagnosis, Notes& notes) {
  const auto is_hidden = [](const Timeline& timeline) {
    return timeline.unobserved_ns > timeline.span_ns / 10;
  };
  if (diagnosis.health.unmatched > 0 && std::ranges::any_of(diagnosis.timelines, is_hidden)) {
    notes.emplace_back(
        "The time after a launch with no kernel on record counts as unobserved. If that launch "
        "failed, the GPU was idle then.");
  }
}

/// No finding covers pinned copies that the program needs, though overlapping them would pay.
void note_exposed_copies(const Diagnosis& diagnosis, Notes& notes) {
  for (const Finding& finding : diagnosis.findings) {
    if (finding.id == "pageable_copy" || finding.id == "round_trip") return;
  }
  for (const Timeline& timeline : diagnosis.timelines) {
    const std::int64_t exposed_ns =
        std::max(timeline.transfers.h2d.exposed_ns, timeline.transfers.d2h.exposed_ns);
    const std::int64_t gain_ns = std::min(exposed_ns, timeline.kernel_sum_ns);
    if (gain_ns <= timeline.span_ns / 10) continue;
    notes.push_back(
        fmt::format("No kernel runs during {} of copies. If they could overlap with kernels, on a "
                    "stream of their own, that would save up to {}.",
                    format_duration(exposed_ns), format_duration(gain_ns)));
    return;
  }
}

void note_blind_waits(std::span<const TimelineAnalysis> analyses, Notes& notes) {
  for (const TimelineAnalysis& analysis : analyses) {
    if (analysis.blind_wait_ns < finding_floor_ns(analysis.timeline.span_ns)) continue;
    notes.push_back(fmt::format(
        "For {} the host waited while device {} had no work on record. It may have waited for "
        "another process, or for kernels launched from the device.",
        format_duration(analysis.blind_wait_ns), analysis.timeline.device));
    return;
  }
}

/// The longest word of a kernel's short name: it needs no quoting, and is part of the full name.
std::string filter_for(const std::string& name) {
  std::string longest;
  std::string word;
  for (const char letter : name.substr(0, name.find('<')) + ' ') {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_') {
      word += letter;
      continue;
    }
    if (word.size() > longest.size()) longest = word;
    word.clear();
  }
  return longest.substr(0, 60);
}

void note_checks(const Diagnosis& diagnosis, Notes& notes) {
  const auto& kernels = diagnosis.kernels;
  if (std::ranges::any_of(kernels,
                          [](const auto& kernel) { return kernel.counters.has_value(); })) {
    if (diagnosis.timelines.empty()) {
      notes.emplace_back(
          "Counters took the place of tracing, so idle time and copies were not checked.");
    }
    return;
  }
  const auto top = std::ranges::find_if_not(kernels, is_collective, &KernelSummary::full_name);
  if (top == kernels.end()) return;
  const std::string head = "ncu --set full -c 1 -k regex:" + filter_for(top->name);
  const std::string tail = std::string("--kernel-name-base demangled ") + kProgramStandIn;
  notes.push_back(
      fmt::format("Not checked without counters: achieved occupancy, idle lanes and threads, spill "
                  "traffic, FP64 in FP32. For the top kernel:\n{}{}{}",
                  head, head.size() + tail.size() < 98 ? " " : " \\\n  ", tail));
}

}  // namespace

std::string why_no_work(const Trace& trace) {
  if (!trace.problems.empty()) return "no GPU work was recorded: " + trace.problems.front();
  if (trace.cut) return "the trace was cut before any GPU work was saved";
  const auto launches = std::ranges::count_if(trace.calls, [&](const ApiCall& call) {
    return call_kind((*trace.names)[call.name]) == CallKind::launch;
  });
  if (!trace.ops.empty()) {
    return fmt::format("tracing failed: none of its {} GPU records has times", trace.ops.size());
  }
  if (launches > 0) {
    return fmt::format("tracing failed: it has {} launches and no record of a kernel", launches);
  }
  if (trace.dropped > 0)
    return fmt::format("tracing failed: {} records were dropped", trace.dropped);
  return "no GPU work: it has no kernel, copy or memset";
}

std::vector<std::string> write_notes(std::span<const Trace> traces,
                                     std::span<const TimelineAnalysis> analyses,
                                     const Diagnosis& diagnosis) {
  Notes notes;
  note_traces(traces, notes);
  note_health(diagnosis.health, notes);
  note_missing_kernels(diagnosis, notes);
  note_exposed_copies(diagnosis, notes);
  note_unexplained(diagnosis, notes);
  note_blind_waits(analyses, notes);
  note_checks(diagnosis, notes);
  return notes;
}

}  // namespace kerf
