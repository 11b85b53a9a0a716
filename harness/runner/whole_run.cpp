#include "harness/runner/whole_run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "reports/error.hpp"
#include "reports/files.hpp"
#include "reports/report_file.hpp"

namespace kerf {

namespace fs = std::filesystem;

namespace {

/// Tasks that a launcher starts all get the same arguments, so each needs a name of its own.
fs::path with_shard(const fs::path& file, const ShardPlace& place) {
  return fs::path(file).replace_filename(fmt::format(
      "{}-{}-of-{}{}", file.stem().string(), place.index, place.count, file.extension().string()));
}

bool counted(const KernelSummary& kernel) { return kernel.counters.has_value(); }

}  // namespace

WholeRun::WholeRun(WholeRunOptions options, Progress progress) : options_(std::move(options)) {
  if (options_.shard) options_.run.shard = parse_shard(*options_.shard);
  if (options_.shard == "auto") {
    for (auto* file : {&options_.json, &options_.resume}) {
      if (*file && !is_stream(**file)) *file = with_shard(**file, *options_.run.shard);
    }
  }
  // A job that the scheduler starts again can then give --resume from its first try on.
  std::optional<RunReport> earlier;
  if (options_.resume && fs::exists(*options_.resume)) earlier = read_run_report(*options_.resume);
  if (earlier && !options_.run.filter) options_.run.filter = earlier->filter;
  if (earlier && earlier->shard && !options_.shard) {
    options_.run.shard = {earlier->shard->index, earlier->shard->count};
  }
  choose_path();
  try {
    run_.emplace(options_.run, [this, progress = std::move(progress)](const std::string& id) {
      progress(stage_, id);
    });
    if (earlier) run_->resume(*earlier, *options_.resume);
    run_->save_to(path_);
  } catch (...) {
    remove_empty_folders();
    throw;
  }
}

WholeRun::~WholeRun() { remove_empty_folders(); }

void WholeRun::remove_empty_folders() const {
  if (rmdir(options_.run.folder.c_str()) == 0 && !named_)
    rmdir(options_.run.folder.parent_path().c_str());
}

void WholeRun::choose_path() {
  const auto named = options_.json && !is_stream(*options_.json) ? options_.json : options_.resume;
  named_ = named.has_value();
  if (named) {
    require_writable_file(*named);
    path_ = *named;
    options_.run.folder = fs::path(path_).replace_extension(".traces");
  } else {
    options_.run.folder = new_results_folder("run");
    path_ = options_.run.folder / "report.json";
  }
}

Run::Only WholeRun::cases_where(const std::function<bool(const CaseResult&)>& wanted) const {
  std::set<std::string> ids;
  for (const auto& result : report().cases) {
    if (wanted(result)) ids.insert(result.id);
  }
  return ids;
}

void WholeRun::run_passes() {
  stage_ = "checking";
  run_->check(cases_where([](const CaseResult& result) { return !result.time_ns; }));
  for (int process = 1; process <= options_.processes; ++process) {
    stage_ = fmt::format("timing {} of {}", process, options_.processes);
    run_->time(cases_where([&](const CaseResult& result) {
      return !result.time_ns || std::ssize(result.time_ns->process_medians) < process;
    }));
  }
  if (!options_.trace) return;
  stage_ = "measuring the device's ceilings";
  run_->measure_ceilings();
  stage_ = "tracing";
  run_->trace(cases_where([](const CaseResult& result) { return !result.kernels; }));
  if (!options_.counters) return;
  run_->save(false);
  stage_ = "reading counters";
  run_->count(cases_where([](const CaseResult& result) {
    return result.kernels && std::ranges::none_of(*result.kernels, counted);
  }));
}

void WholeRun::measure() {
  try {
    run_passes();
  } catch (...) {
    run_->save(false);
    throw;
  }
  run_->save(true);
}

}  // namespace kerf
