#include "harness/gate/contender.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <sstream>

#include "reports/error.hpp"
#include "reports/files.hpp"
#include "reports/format.hpp"
#include "reports/report_file.hpp"

namespace kerf {

namespace fs = std::filesystem;

namespace {

constexpr std::size_t kExecutableLimitBytes = std::size_t{4} << 30;

/// A suite, a config or a whole program, which kerf itself measures.
class RunContender : public Contender {
 public:
  RunContender(Kind kind, Entrant entrant, const RunOptions& options, std::string case_name)
      : kind_(kind),
        entrant_(std::move(entrant)),
        case_name_(std::move(case_name)),
        run_(options) {}

  // A program's checking run also warms its files and caches, so both sides need one.
  void prepare(bool is_new) override {
    checked_ = is_new || kind_ != Kind::suite;
    if (checked_) run_.check();
  }

  void time(const Run::Only& only) override { run_.time(own_ids(only)); }

  void explain(const std::set<std::string>& ids) override {
    // A solver reports its iterations with its answer.
    if (!checked_) run_.check(ids);
    run_.trace(own_ids(ids));
  }

  [[nodiscard]] Side results() const override {
    Results results{.name = entrant_.name(), .report = run_.report()};
    results.report.complete = true;
    if (kind_ == Kind::program) results.report.cases.front().id = case_name_;
    return {entrant_.name(), {std::move(results)}};
  }

  void save(bool complete) override {
    const fs::path path = entrant_.folder / "report.json";
    run_.save_to(path);
    run_.save(complete);
    if (kind_ != Kind::program || !fs::exists(path)) return;
    RunReport renamed = results().files.front().report;
    renamed.complete = complete;
    write_report(path, renamed);
  }

 private:
  [[nodiscard]] Run::Only own_ids(const Run::Only& ids) const {
    return kind_ == Kind::program ? std::nullopt : ids;
  }

  Kind kind_;
  Entrant entrant_;
  std::string case_name_;
  Run run_;
  bool checked_ = false;
};

}  // namespace

fs::path locate(const std::string& word) {
  if (fs::is_regular_file(word)) return fs::absolute(word);
  const char* folders = std::getenv("PATH");
  std::istringstream list(folders != nullptr && word.find('/') == std::string::npos ? folders : "");
  for (std::string folder; std::getline(list, folder, ':');) {
    auto path = fs::path(folder) / word;
    if (access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path)) return path;
  }
  throw InputError(
      fmt::format("{}: {}{}", printable(word), fs::exists(word) ? "not a file" : "no such file",
                  word.find(' ') == std::string::npos
                      ? ""
                      : "\n  hint: give two commands as `kerf ab -- BASE ARGS -- NEW ARGS`"));
}

Kind kind_of(const fs::path& file) {
  if (file.extension() == ".json") return Kind::config;
  if (is_kerf_suite(file)) return Kind::suite;
  const std::string bytes = read_file(file, kExecutableLimitBytes);
  const auto holds = [&](std::string_view mark) { return bytes.find(mark) != std::string::npos; };
  if (holds("libnvbench") || holds("nv/cold/")) return Kind::nvbench;
  if (holds("libbenchmark.so") || holds("libbenchmark_main.so") || holds("benchmark_out")) {
    return Kind::google_benchmark;
  }
  return Kind::program;
}

std::unique_ptr<Contender> run_contender(Kind kind, const Entrant& entrant, RunOptions options,
                                         const std::string& case_name) {
  options.folder = entrant.folder;
  if (kind == Kind::program) {
    options.command = entrant.words;
  } else if (entrant.words.size() > 1) {
    throw InputError(printable(entrant.name()) +
                     " takes no arguments\n"
                     "  hint: choose its cases with a config, --filter or --param");
  } else if (kind == Kind::suite) {
    options.suite = entrant.words.front();
  } else {
    options.config = entrant.words.front();
  }
  return std::make_unique<RunContender>(kind, entrant, options, case_name);
}

}  // namespace kerf
