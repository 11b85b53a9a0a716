#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "reports/run_report.hpp"

namespace kerf {

/// This task's part of a run that is spread over several.
struct ShardPlace {
  int index = 0;
  int count = 1;
  /// Its number among the tasks on this machine, which picks its GPU.
  int local_rank = 0;
};

/// "I/N", counted from 0, or "auto" for the place that Slurm or MPI gave this task. Throws
/// InputError.
ShardPlace parse_shard(const std::string& text);

/// Joins the shards of one run into the report to be saved as `target`. Throws InputError if any
/// overlap, are missing or unfinished, or come from different runs.
RunReport merge_shards(const std::vector<std::filesystem::path>& files,
                       const std::filesystem::path& target);

/// The path by which a report saved as `report` names `file`.
std::string path_from_report(const std::filesystem::path& file,
                             const std::filesystem::path& report);

/// Throws InputError unless the two were measured on one model of GPU, at one commit; and on one
/// model of CPU, if `report` has cases that used it.
void require_same_setting(const RunReport& report, const std::string& name, const RunReport& other,
                          const std::string& other_name);

}  // namespace kerf
