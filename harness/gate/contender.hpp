#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "harness/gate/compare.hpp"
#include "harness/runner/run.hpp"

namespace kerf {

/// One build in an alternation.
class Contender {
 public:
  virtual ~Contender() = default;

  /// Does what must come before the timing. Only the new build has to prove its answers.
  virtual void prepare(bool /*is_new*/) {}
  /// Times the cases, by their ids in the comparison, in one more process.
  virtual void time(const Run::Only& only) = 0;
  /// Gathers what may explain a change in these cases.
  virtual void explain(const std::set<std::string>& /*ids*/) {}
  [[nodiscard]] virtual Side results() const = 0;
  /// Writes its results into its folder, for `kerf compare` and `kerf html`.
  virtual void save(bool /*complete*/) {}
};

enum class Kind : std::uint8_t { suite, config, program, google_benchmark, nvbench };

struct Entrant {
  /// "base" or "new".
  std::string role;
  /// The executable or config, and its arguments.
  std::vector<std::string> words;
  /// For its files. It must exist.
  std::filesystem::path folder;

  [[nodiscard]] std::string name() const { return std::filesystem::path(words.front()).filename(); }
};

/// The file that a command's first word stands for. Throws InputError if there is none.
std::filesystem::path locate(const std::string& word);

/// Decided by reading the file, never by running it.
Kind kind_of(const std::filesystem::path& file);

/// `options` are those that both sides share. `case_name` names a whole program's one case.
std::unique_ptr<Contender> run_contender(Kind kind, const Entrant& entrant, RunOptions options,
                                         const std::string& case_name);
/// For Google Benchmark and NVBench.
std::unique_ptr<Contender> foreign_contender(Kind kind, const Entrant& entrant,
                                             const RunOptions& options);

}  // namespace kerf
