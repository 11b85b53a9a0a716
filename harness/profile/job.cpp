#include "harness/profile/job.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <sstream>

#include "harness/profile/capture_options.hpp"
#include "harness/profile/opaque_id.hpp"
#include "reports/files.hpp"

namespace kerf {

namespace fs = std::filesystem;

std::optional<JobRank> this_job_rank() {
  const auto rank = launcher_rank();
  const auto size = launcher_size();
  if (!rank || size < 2 || rank >= size) return std::nullopt;
  // Only the innermost launcher's names are the same in every rank.
  std::vector<const char*> variables = {"SLURM_JOB_ID", "SLURM_STEP_ID"};
  if (std::getenv("WORLD_SIZE") != nullptr) {
    variables = {"TORCHELASTIC_RUN_ID", "TORCHELASTIC_RESTART_COUNT", "MASTER_ADDR", "MASTER_PORT"};
  } else if (std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr) {
    variables = {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"};
  } else if (std::getenv("SLURM_STEP_NUM_TASKS") == nullptr) {
    variables = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"};
  }
  std::string names;
  for (const char* variable : variables) {
    if (const char* value = std::getenv(variable)) names += fmt::format("{}\n", value);
  }
  return JobRank{*rank, *size, opaque_id(names)};
}

FinishLine::FinishLine(const fs::path& folder, JobRank rank)
    : folder_(folder), rank_(std::move(rank)) {
  // A killed job may have had the same id.
  fs::remove(mark_of(rank_.rank));
}

std::optional<std::vector<fs::path>> FinishLine::cross(
    const std::vector<fs::path>& own_traces) const {
  std::string names;
  for (const auto& trace : own_traces) names += trace.filename().string() + "\n";
  write_file(mark_of(rank_.rank), names);
  for (int rank = 0; rank < rank_.size; ++rank) {
    if (!fs::exists(mark_of(rank))) return std::nullopt;
  }
  // Several may see every mark, but only one can move the first.
  const fs::path claimed = mark_of(0).concat(".claimed");
  std::error_code lost;
  fs::rename(mark_of(0), claimed, lost);
  if (lost) return std::nullopt;
  std::vector<fs::path> traces;
  for (int rank = 0; rank < rank_.size; ++rank) {
    const fs::path mark = rank == 0 ? claimed : mark_of(rank);
    std::istringstream lines(read_file(mark, 1 << 24));
    for (std::string name; std::getline(lines, name);) traces.push_back(folder_ / name);
    fs::remove(mark);
  }
  return traces;
}

fs::path FinishLine::mark_of(int rank) const {
  return folder_ / fmt::format(".finished-{}-{}", rank_.job_id, rank);
}

}  // namespace kerf
