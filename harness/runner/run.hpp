#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/protocol/messages.hpp"
#include "harness/runner/shard.hpp"
#include "reports/run_report.hpp"

namespace kerf {

struct RunOptions {
  /// A file, or the name of a built-in config. With none: `quick`, or a user's suite's defaults.
  std::optional<std::string> config;
  /// With none, kerf-workloads.
  std::optional<std::filesystem::path> suite;
  /// A whole program as the one case, in place of a config.
  std::vector<std::string> command;
  std::optional<std::string> filter;
  /// "cpu" or a GPU's index. With none, GPU 0 if there is one.
  std::optional<std::string> device;
  /// NAME=VALUE[,VALUE...], each replacing that parameter in the workloads that have it.
  std::vector<std::string> params;
  /// How long one process samples one case, if its interval is not tight before that.
  double max_time_s = protocol::kDefaultMaxTimeSeconds;
  /// A case that is silent for this long has hung.
  double timeout_s = 300;
  std::optional<ShardPlace> shard;
  /// The commit measured. With none, that of the checkout which holds the suite or the config.
  std::optional<std::string> commit;
  /// Where traces go. It is created when one is written.
  std::filesystem::path folder;
};

/// One config being measured, pass by pass. A fault in a case fails that case and is not thrown.
class Run {
 public:
  /// The ids that a pass is limited to; with none, every case that is still sound.
  using Only = std::optional<std::set<std::string>>;
  /// Hears of each case as a pass starts it.
  using Progress = std::function<void(const std::string& id)>;

  /// Plans the cases, and starts no work. Throws InputError.
  explicit Run(const RunOptions& options, Progress progress = {});
  ~Run();

  /// Checks each case's answer. The first pass of any kind throws InputError for a size that
  /// cannot fit.
  void check(const Only& only = {});
  /// Times the cases in one more process.
  void time(const Only& only = {});
  /// Fills in kernels, ranges, timelines and findings, under the tracer.
  void trace(const Only& only = {});
  /// Adds hardware counters to the kernels that `trace` found.
  void count(const Only& only = {});
  /// Measures what the device can do at best, for each case's share of it.
  void measure_ceilings();

  /// Takes over the results of an earlier, unfinished run of the same cases. Throws InputError.
  void resume(const RunReport& earlier, const std::string& name);
  /// From now on, keeps `path` up to date with the cases that have a result. Throws InputError if
  /// it is one of the run's own inputs.
  void save_to(const std::filesystem::path& path);
  /// Saves now. A report is `complete` once no pass remains.
  void save(bool complete);

  [[nodiscard]] bool has_results() const;
  [[nodiscard]] const RunReport& report() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Whether `executable` is linked to kerf::bench. It is read, not run.
bool is_kerf_suite(const std::filesystem::path& executable);

}  // namespace kerf
