#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/gate/contender.hpp"
#include "harness/gate/pool.hpp"
#include "harness/runner/child.hpp"
#include "reports/error.hpp"
#include "reports/format.hpp"

namespace kerf {
namespace {

/// A longer argument nears the system's limit, and overflows the stack of some regex engines.
constexpr std::size_t kLongestFilter = 16'000;

/// Google Benchmark may be built with POSIX's syntax, which allows no other escapes.
std::string escape_regex(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view(".[\\()*+?{|^$").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

/// An executable that times itself, and writes one file for each process.
class ForeignContender : public Contender {
 public:
  ForeignContender(Kind kind, Entrant entrant, RunOptions options)
      : kind_(kind), entrant_(std::move(entrant)), options_(std::move(options)) {}

  void time(const Run::Only& only) override {
    const auto path =
        std::filesystem::absolute(entrant_.folder) / fmt::format("process-{}.json", ++processes_);
    const ChildResult child =
        run_child({.arguments = arguments(path, only), .timeout_s = options_.timeout_s});
    for (Results& results : read(path, child)) {
      // Both sides were asked for the same, so a case that one lacks has vanished.
      results.selection = {};
      std::erase_if(results.report.cases,
                    [&](const CaseResult& result) { return !is_wanted(only, results, result); });
      if (!child.failure.empty()) add_failure(child, results.report);
      files_.push_back(std::move(results));
    }
  }

  [[nodiscard]] Side results() const override { return {entrant_.name(), files_}; }

 private:
  static bool is_wanted(const Run::Only& only, const Results& results, const CaseResult& result) {
    return !only || only->contains(result.id) ||
           only->contains(id_on(result.id, gpu_model(results.report)));
  }

  [[nodiscard]] std::set<std::string> wanted_benchmarks(const Run::Only& only) const {
    std::set<std::string> names;
    for (const Results& results : files_) {
      for (const CaseResult& result : results.report.cases) {
        if (only && is_wanted(only, results, result)) names.insert(result.workload);
      }
    }
    return names;
  }

  [[nodiscard]] std::vector<std::string> arguments(const std::string& path,
                                                   const Run::Only& only) const {
    std::vector<std::string> words = entrant_.words;
    const auto has = [&](const char* flag) { return std::ranges::count(entrant_.words, flag) > 0; };
    const auto names = wanted_benchmarks(only);
    if (kind_ == Kind::nvbench) {
      words.insert(words.end(), {"--json", path});
      if (has("-b") || has("--benchmark")) return words;
      for (const auto& name : names) words.insert(words.end(), {"--benchmark", name});
      return words;
    }
    words.insert(words.end(), {"--benchmark_out=" + path, "--benchmark_out_format=json"});
    std::vector<std::string> patterns;
    std::ranges::transform(names, std::back_inserter(patterns), escape_regex);
    const auto filter = fmt::format("--benchmark_filter=^({})$", fmt::join(patterns, "|"));
    if (!names.empty() && filter.size() < kLongestFilter) {
      words.push_back(filter);
    } else if (options_.filter) {
      words.push_back("--benchmark_filter=" + *options_.filter);
    }
    return words;
  }

  [[nodiscard]] std::vector<Results> read(const std::filesystem::path& path,
                                          const ChildResult& child) const {
    try {
      return read_result_file(path);
    } catch (const InputError& error) {
      // A new build that crashes has failed the gate. Without a base there is no gate.
      if (!child.failure.empty() && entrant_.role == "new") {
        return {files_.empty() ? Results{}
                               : Results{.report = {.machine = files_.front().report.machine}}};
      }
      throw InputError(
          fmt::format("the {} build, {}, {} and left no results ({}); its output ends:\n{}\n"
                      "  hint: it was taken for {}'s; --kind says otherwise",
                      entrant_.role, printable(entrant_.name()),
                      child.failure.empty() ? "ended" : child.failure, error.what(),
                      child.output_tail, kind_ == Kind::nvbench ? "NVBench" : "Google Benchmark"));
    }
  }

  void add_failure(const ChildResult& child, RunReport& report) const {
    const auto reason =
        fmt::format("it {}; its output ends:\n{}", child.failure, child.output_tail);
    report.complete = false;
    if (entrant_.role == "new")
      report.cases.push_back({.id = entrant_.name(), .status = Status::failed, .reason = reason});
  }

  Kind kind_;
  Entrant entrant_;
  RunOptions options_;
  int processes_ = 0;
  std::vector<Results> files_;
};

}  // namespace

std::unique_ptr<Contender> foreign_contender(Kind kind, const Entrant& entrant,
                                             const RunOptions& options) {
  if (options.config || options.device || !options.params.empty()) {
    throw InputError(printable(entrant.name()) +
                     " is no kerf suite, so it takes no config, --device or --param\n"
                     "  hint: its own arguments go after --");
  }
  return std::make_unique<ForeignContender>(kind, entrant, options);
}

}  // namespace kerf
