#include "harness/profile/profile.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>

#include "harness/analysis/diagnose.hpp"
#include "harness/profile/injection.hpp"
#include "harness/profile/job.hpp"
#include "harness/trace/trace_file.hpp"
#include "reports/diagnosis_text.hpp"
#include "reports/error.hpp"
#include "reports/files.hpp"
#include "reports/format.hpp"
#include "reports/report_file.hpp"

namespace kerf {

namespace fs = std::filesystem;

namespace {

void require_writable(const fs::path& folder) {
  if (access(folder.c_str(), W_OK | X_OK) == 0) return;
  throw InputError(
      fmt::format("{}: cannot write there: {}", folder.string(), std::strerror(errno)));
}

fs::path make_folder(fs::path folder, const std::optional<JobRank>& job) {
  if (folder.empty()) {
    if (!job) return new_results_folder("profile");
    folder = "kerf-results/profile-job-" + job->job_id;
  }
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    throw InputError(fmt::format("{}: cannot create it: {}", folder.string(), error.message()));
  }
  require_writable(folder);
  return folder;
}

fs::path new_report_path(const fs::path& folder) {
  for (int attempt = 1;; ++attempt) {
    auto path =
        folder / (attempt == 1 ? "diagnosis.json" : fmt::format("diagnosis-{}.json", attempt));
    const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file >= 0) close(file);
    if (file >= 0 || errno != EEXIST) return path;
  }
}

/// Where there is nothing to diagnose, the result has only notes, which say why.
Diagnosis diagnose_files(const std::vector<fs::path>& paths, const ProfileOptions& options) {
  Diagnosis diagnosis;
  std::vector<std::string> notes;
  std::vector<Trace> traces;
  for (const auto& path : paths) {
    try {
      traces.push_back(read_trace_file(path));
      // The report lies beside its traces, and a whole path may name the user.
      traces.back().source = path.filename();
      diagnosis.traces.push_back(traces.back().source);
    } catch (const InputError& error) {
      notes.emplace_back(error.what());
    }
  }
  DiagnoseOptions wanted = {.command = shell_command(options.program)};
  if (!options.capture.range.empty()) wanted.range = options.capture.range;
  try {
    if (!traces.empty()) diagnosis = diagnose(traces, wanted);
  } catch (const InputError& error) {
    notes.emplace_back(error.what());
  }
  if (paths.empty()) {
    notes.emplace_back(
        "no GPU work: the program never started CUDA\n"
        "  hint: if it did, it may have run in a container or a cleared environment, without the "
        "variables that kerf set");
  }
  diagnosis.notes.insert(diagnosis.notes.end(), notes.begin(), notes.end());
  return diagnosis;
}

void answer(const std::vector<fs::path>& traces, const ProfileOptions& options) {
  const Diagnosis diagnosis = diagnose_files(traces, options);
  if (diagnosis.timelines.empty() && diagnosis.kernels.empty()) {
    for (const auto& note : diagnosis.notes) fmt::print(stderr, "kerf: {}\n", note);
  } else {
    fmt::print(stderr, "\n{}", to_text(diagnosis));
  }
  if (!options.json.empty()) write_report(options.json, diagnosis);
  const fs::path report = new_report_path(options.capture.folder);
  write_report(report, diagnosis);
  fmt::print(stderr, "Saved {}{}\n", printable(report.string()),
             traces.empty()       ? ""
             : traces.size() == 1 ? ", beside its trace"
                                  : fmt::format(", beside its {} traces", traces.size()));
}

}  // namespace

ProgramEnd profile(ProfileOptions options) {
  CaptureOptions& capture = options.capture;
  const auto job = this_job_rank();
  // Bad options are refused before a folder is made.
  capture_environment(capture);
  capture.folder = make_folder(capture.folder, job);
  if (!options.json.empty() && options.json != "-" && !fs::exists(options.json)) {
    require_writable(fs::absolute(options.json).parent_path());
  }
  // The folder may hold other runs' traces, and be filling with other ranks'.
  capture.prefix =
      fmt::format("{}-{:08x}", capture.mode == CaptureMode::counters ? "counters" : "trace",
                  std::random_device()());
  std::optional<FinishLine> finish_line;
  if (job) finish_line.emplace(capture.folder, *job);

  const ProgramEnd end =
      run_in_foreground(options.program, capture_environment(capture), options.json == "-");
  try {
    std::optional traces = captured_traces(capture);
    if (finish_line) traces = finish_line->cross(*traces);
    if (traces) {
      answer(*traces, options);
    } else if (job->rank == 0) {
      fmt::print(stderr, "kerf: the last rank to finish prints the diagnosis, as does `{}`\n",
                 printable(shell_command({"kerf", "diagnose", capture.folder})));
    }
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
  }
  return end;
}

}  // namespace kerf
