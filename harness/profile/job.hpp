#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace kerf {

/// One of the copies of `kerf profile` that a launcher started side by side.
struct JobRank {
  int rank = 0;
  int size = 0;
  /// The same in every rank of the job.
  std::string job_id;
};

/// Nothing unless a launcher started two or more ranks.
std::optional<JobRank> this_job_rank();

/// Where the ranks of a job leave word that they have finished, so that only the last one prints.
/// None waits for another, and it needs only what a network file system can do.
class FinishLine {
 public:
  FinishLine(const std::filesystem::path& folder, JobRank rank);

  /// Gives the traces of every rank to just one caller: the last to arrive.
  std::optional<std::vector<std::filesystem::path>> cross(
      const std::vector<std::filesystem::path>& own_traces) const;

 private:
  [[nodiscard]] std::filesystem::path mark_of(int rank) const;

  std::filesystem::path folder_;
  JobRank rank_;
};

}  // namespace kerf
