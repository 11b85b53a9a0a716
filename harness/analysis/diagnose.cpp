#include "harness/analysis/diagnose.hpp"

#include <fmt/format.h>

#include "harness/analysis/analysis.hpp"
#include "harness/analysis/inputs.hpp"
#include "harness/analysis/notes.hpp"
#include "harness/analysis/phases.hpp"
#include "reports/error.hpp"
#include "reports/format.hpp"

namespace kerf {
namespace {

[[noreturn]] void refuse_range(const Inputs& inputs, const std::string& range) {
  constexpr std::size_t kMostListed = 30;
  std::vector<std::string> known;
  for (const TraceIndex& index : inputs.indexes()) {
    for (PathId path = 1; path < index.tree().size() && known.size() < kMostListed; ++path) {
      std::string name = shorten(printable(index.tree()[path].name), 60);
      if (std::ranges::find(known, name) == known.end()) known.push_back(std::move(name));
    }
  }
  throw InputError(fmt::format(
      "{}: no range is named \"{}\"{}", inputs.indexes().front().trace().source, printable(range),
      known.empty() ? "\n  it has no ranges at all" : suggest(range, known)));
}

std::optional<Machine> machine_of(std::span<const Scope> scopes) {
  const Trace& trace = scopes.front().index->trace();
  Machine machine{.gpu = first_gpu(scopes), .driver = trace.driver, .cuda = trace.cuda};
  if (!machine.gpu && !machine.driver && !machine.cuda) return {};
  return machine;
}

}  // namespace

bool has_gpu_work(const Trace& trace) {
  return !trace.counted.empty() || std::ranges::any_of(trace.ops, has_times);
}

void require_gpu_work(const Trace& trace) {
  if (has_gpu_work(trace) || trace.cut) return;
  throw InputError(fmt::format("{}: {}", trace.source, printable(why_no_work(trace))));
}

Diagnosis diagnose(std::span<const Trace> traces, const DiagnoseOptions& options) {
  if (traces.empty()) throw InputError("there is no trace to diagnose");
  const bool any_work = std::ranges::any_of(traces, has_gpu_work);
  if (!any_work && std::ranges::none_of(traces, &Trace::cut)) {
    // A launcher's trace is empty by right; the one that says why is the one to show.
    require_gpu_work(*std::ranges::max_element(traces, {}, [](const Trace& trace) {
      return std::pair(trace.problems.size(), trace.calls.size());
    }));
  }
  const Inputs inputs(traces, options.range);
  if (inputs.scopes().empty()) refuse_range(inputs, *options.range);

  Analysis analysis(inputs.scopes(), options.parent_kernels, {.ceilings = options.ceilings});
  Diagnosis& diagnosis = analysis.diagnosis;
  if (any_work && options.range && analysis.views.empty() && diagnosis.kernels.empty()) {
    throw InputError(fmt::format("{}: no GPU work was launched in the range \"{}\"",
                                 inputs.scopes().front().index->trace().source,
                                 printable(*options.range)));
  }
  diagnosis.machine = machine_of(inputs.scopes());
  for (const Trace& trace : traces) diagnosis.traces.push_back(trace.source);
  diagnosis.range = options.range;
  diagnosis.parent_kernels = options.parent_kernels;
  if (!analysis.views.empty()) diagnosis.phases = find_phases(analysis.views);
  diagnosis.notes = write_notes(traces, analysis.timelines, diagnosis);
  return std::move(diagnosis);
}

}  // namespace kerf
