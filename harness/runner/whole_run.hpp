#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "harness/runner/run.hpp"

namespace kerf {

struct WholeRunOptions {
  /// Its `shard` and `folder` follow from the options below.
  RunOptions run;
  int processes = 5;
  bool trace = true;
  bool counters = true;
  /// As parse_shard takes it.
  std::optional<std::string> shard;
  std::optional<std::filesystem::path> resume;
  std::optional<std::filesystem::path> json;
};

/// What `kerf run` does: every pass that is still needed, with the report kept on disk throughout.
class WholeRun {
 public:
  /// Hears of each case with its stage, such as "timing 2 of 5".
  using Progress = std::function<void(const std::string& stage, const std::string& id)>;

  /// Throws InputError.
  WholeRun(WholeRunOptions options, Progress progress);
  WholeRun(const WholeRun&) = delete;
  ~WholeRun();

  /// Throws InputError or Interrupted, once what finished is saved.
  void measure();

  [[nodiscard]] bool has_results() const { return run_->has_results(); }
  [[nodiscard]] const RunReport& report() const { return run_->report(); }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  void choose_path();
  void remove_empty_folders() const;
  void run_passes();
  Run::Only cases_where(const std::function<bool(const CaseResult&)>& wanted) const;

  WholeRunOptions options_;
  std::filesystem::path path_;
  bool named_ = false;
  std::string stage_;
  std::optional<Run> run_;
};

}  // namespace kerf
