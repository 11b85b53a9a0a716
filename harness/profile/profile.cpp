#include "harness/profile/profile.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <random>

#include "harness/analysis/diagnose.hpp"
#include "harness/profile/injection.hpp"
#include "harness/profile/job.hpp"
#include "harness/profile/permission.hpp"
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

/// Nsight Compute ends any program that has the hook of another tool in its environment.
bool is_under_ncu(const ProfileOptions& options) {
  return std::getenv("NV_COMPUTE_PROFILER_PERFWORKS_DIR") != nullptr ||
         fs::path(options.program.front()).filename() == "ncu";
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
      notes.push_back(path.filename().string() + (error.what() + path.string().size()));
    }
  }
  DiagnoseOptions wanted;
  if (!options.capture.range.empty()) wanted.range = options.capture.range;
  try {
    if (!traces.empty()) diagnosis = diagnose(traces, wanted);
  } catch (const InputError& error) {
    notes.emplace_back(error.what());
  }
  if (is_under_ncu(options)) {
    notes.emplace_back(
        "the program ran untraced, because Nsight Compute allows no other profiler beside it\n"
        "  hint: run the program without ncu, or use --counters");
  } else if (paths.empty()) {
    notes.emplace_back(
        "no GPU work: the program never started CUDA\n"
        "  hint: if it did, it may have run in a container or a cleared environment, without the "
        "variables that kerf set");
  }
  diagnosis.notes.insert(diagnosis.notes.end(), notes.begin(), notes.end());
  return diagnosis;
}

/// Unlike fmt::print, it does not throw: a closed pipe must not replace the program's status.
void say(const std::string& text) { std::fputs(text.c_str(), stderr); }

/// A command line may hold paths and secrets, so only the terminal gets it.
std::string text_for_terminal(Diagnosis diagnosis, const std::vector<std::string>& program) {
  const std::string stand_in = kProgramStandIn;
  std::string bare_notes;
  for (auto& note : diagnosis.notes) {
    if (note.ends_with(" " + stand_in)) {
      note.replace(note.size() - stand_in.size(), stand_in.size(), shell_command(program));
    }
    bare_notes += fmt::format("kerf: {}\n", note);
  }
  const bool has_results = !diagnosis.timelines.empty() || !diagnosis.kernels.empty();
  return has_results ? "\n" + to_text(diagnosis) : bare_notes;
}

void answer(const std::vector<fs::path>& traces, const ProfileOptions& options,
            const std::vector<std::string>& notes) {
  Diagnosis diagnosis = diagnose_files(traces, options);
  diagnosis.notes.insert(diagnosis.notes.end(), notes.begin(), notes.end());
  say(text_for_terminal(diagnosis, options.program));
  const fs::path report = new_report_path(options.capture.folder);
  write_report(report, diagnosis);
  say(fmt::format("Saved {}{}\n", printable(report.string()),
                  traces.empty()       ? ""
                  : traces.size() == 1 ? ", beside its trace"
                                       : fmt::format(", beside its {} traces", traces.size())));
  if (!options.json.empty()) write_report(options.json, diagnosis);
}

/// Ranks can agree only on a folder named after their job, and two jobs may have one name.
fs::path move_to_new_folder(std::vector<fs::path>& traces, const fs::path& job_folder) {
  fs::path folder = new_results_folder("profile");
  for (auto& trace : traces) {
    fs::rename(trace, folder / trace.filename());
    trace = folder / trace.filename();
  }
  std::error_code not_empty;
  fs::remove(job_folder, not_empty);
  return folder;
}

}  // namespace

ProgramEnd profile(ProfileOptions options) {
  CaptureOptions& capture = options.capture;
  const auto job = this_job_rank();
  // Bad options are refused before a folder is made.
  capture_environment(capture);
  std::vector<std::string> notes;
  if (capture.mode == CaptureMode::counters && counters_are_forbidden()) {
    capture.mode = CaptureMode::trace;
    notes.push_back(fmt::format("kerf traced in place of reading hardware counters: {}.",
                                kCountersNotPermitted));
  }
  const bool in_job_folder = job && capture.folder.empty();
  capture.folder = make_folder(capture.folder, job);
  if (!options.json.empty() && !is_standard_output(options.json) && !fs::exists(options.json)) {
    require_writable(fs::absolute(options.json).parent_path());
  }
  // The folder may hold other runs' traces, and be filling with other ranks'.
  capture.prefix =
      fmt::format("{}-{:08x}", capture.mode == CaptureMode::counters ? "counters" : "trace",
                  std::random_device()());
  std::optional<FinishLine> finish_line;
  if (job) finish_line.emplace(capture.folder, *job);

  auto hooks = capture_environment(capture);
  if (is_under_ncu(options)) hooks.clear();
  const ProgramEnd end =
      run_in_foreground(options.program, hooks, is_standard_output(options.json));
  std::signal(SIGPIPE, SIG_IGN);
  try {
    std::optional traces = captured_traces(capture);
    if (finish_line) traces = finish_line->cross(*traces);
    if (traces) {
      if (in_job_folder) capture.folder = move_to_new_folder(*traces, capture.folder);
      answer(*traces, options, notes);
    } else if (job->rank == 0) {
      say(fmt::format(
          "kerf: the last rank to finish prints the diagnosis; if none does, run `{}`\n",
          printable(shell_command({"kerf", "diagnose", capture.folder}))));
    }
  } catch (const std::exception& error) {
    say(fmt::format("error: {}\n", error.what()));
  }
  return end;
}

}  // namespace kerf
