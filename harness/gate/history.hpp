#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/gate/compare.hpp"
#include "reports/history.hpp"

namespace kerf {

/// The results in a folder, with a Side for each commit, oldest first. Results that name no commit
/// are grouped by the file or subfolder that holds them. The order is that of their dates, or of
/// their names if `by_name` or if some have no date. Throws InputError.
std::vector<Side> read_commits(const std::filesystem::path& folder, bool by_name,
                               std::vector<std::string>& notes);

/// Throws InputError if no case was timed at two commits.
History find_history(const std::vector<Side>& commits, const GateOptions& options);

}  // namespace kerf
