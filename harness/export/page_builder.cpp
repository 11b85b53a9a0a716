#include "harness/export/page_builder.hpp"

#include <fmt/format.h>

#include "harness/export/view.hpp"
#include "harness/trace/import/read_trace.hpp"
#include "reports/files.hpp"
#include "reports/format.hpp"
#include "reports/json.hpp"
#include "reports/page/sections.hpp"
#include "reports/report_file.hpp"

namespace kerf {
namespace {

namespace fs = std::filesystem;

/// Beside the report, or else where `kerf diagnose` was given it.
fs::path locate(const fs::path& trace, const fs::path& report) {
  const fs::path folder = report.parent_path();
  for (const auto& candidate : {folder / trace, trace, folder / trace.filename()}) {
    if (std::error_code hidden; fs::is_regular_file(candidate, hidden)) return candidate;
  }
  throw InputError(trace.filename().string() + " is not there");
}

bool shows_same_work(const Timeline& a, const Timeline& b) {
  return a.device == b.device && a.kernel_count == b.kernel_count &&
         a.kernel_sum_ns == b.kernel_sum_ns && a.span_ns == b.span_ns;
}

/// A page gets mailed, so names lose the folders that they all share.
void drop_shared_folders(std::vector<NamedReport>& runs) {
  fs::path shared = fs::path(runs.front().name).parent_path();
  for (const NamedReport& run : runs) {
    while (*fs::path(run.name).lexically_relative(shared).begin() == "..") {
      shared = shared.parent_path();
    }
  }
  for (NamedReport& run : runs) run.name = fs::path(run.name).lexically_relative(shared);
}

}  // namespace

void PageBuilder::add_report(const fs::path& path) {
  const Json json = parse_json(read_file(path, kReportLimitBytes), path);
  const std::string kind = report_kind(json, path);
  try {
    if (kind == "run") {
      runs_.push_back({fs::absolute(path).lexically_normal(), to_run_report(json, path)});
    } else if (kind == "diagnosis") {
      add_diagnosis_report(json.get<Diagnosis>(), path);
    } else if (kind == "comparison") {
      add_section(page_, json.get<Comparison>());
    } else if (kind == "history") {
      add_section(page_, json.get<History>());
    } else {
      throw FieldError("kind", fmt::format("\"{}\" is unknown", printable(kind)));
    }
  } catch (const FieldError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  } catch (const std::out_of_range&) {
    throw InputError(path.string() + ": the report refers to parts that it does not have");
  }
}

void PageBuilder::add_diagnosis_report(Diagnosis diagnosis, const fs::path& path) {
  std::optional<TimelineView> view;
  try {
    std::vector<Trace> traces;
    traces.reserve(diagnosis.traces.size());
    for (const auto& name : diagnosis.traces) {
      traces.push_back(read_trace(traces_read_.emplace_back(locate(name, path))));
    }
    const DiagnoseOptions options{.range = diagnosis.range,
                                  .parent_kernels = diagnosis.parent_kernels};
    if (!diagnosis.timelines.empty()) {
      if (!std::ranges::equal(diagnosis.timelines, diagnose(traces, options).timelines,
                              shows_same_work)) {
        throw InputError("the traces are no longer those that the report was made from");
      }
      view = timeline_view(traces, options);
    }
  } catch (const InputError& error) {
    diagnosis.notes.insert(diagnosis.notes.begin(),
                           fmt::format("No timeline is drawn: {}.", error.what()));
  }
  add_section(page_, diagnosis, view ? &*view : nullptr);
}

void PageBuilder::add_traces(std::span<const Trace> traces) {
  const Diagnosis diagnosis = diagnose(traces, options_);
  if (diagnosis.timelines.empty()) return add_section(page_, diagnosis, nullptr);
  const TimelineView view = timeline_view(traces, options_);
  add_section(page_, diagnosis, &view);
}

void PageBuilder::write(std::ostream& out, std::string_view title) && {
  if (!runs_.empty()) {
    drop_shared_folders(runs_);
    add_section(page_, runs_);
  }
  page_.write(out, title);
}

}  // namespace kerf
