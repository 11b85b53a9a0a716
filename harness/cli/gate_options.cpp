#include "harness/cli/gate_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "harness/gate/render.hpp"
#include "reports/files.hpp"
#include "reports/json.hpp"
#include "reports/report_file.hpp"

namespace kerf::cli {

namespace fs = std::filesystem;

namespace {

int exit_code(Verdict verdict) {
  if (verdict == Verdict::inconclusive) return kInconclusive;
  return verdict > Verdict::inconclusive ? kFailed : kFine;
}

}  // namespace

void GateFlags::declare(CLI::App& command) {
  command.add_option("--filter", filter_, "Only the cases whose id holds a match")
      ->type_name("REGEX");
  command
      .add_option("--threshold", threshold_percent_,
                  "The slowdown that is tolerated: 1, or the policy's")
      ->type_name("PERCENT");
  command
      .add_option("--policy", policy_, "Thresholds by case, accepted slowdowns and removed cases")
      ->type_name("FILE");
  command.add_option("--json", json_, "Write the report here; - is standard output")
      ->type_name("FILE");
  command
      .add_option("--markdown", markdown_, "Write Markdown, for a pull request or a job summary")
      ->type_name("FILE");
}

void GateFlags::declare_junit(CLI::App& command) {
  command.add_option("--junit", junit_, "Write JUnit XML, for a CI server")->type_name("FILE");
}

GateOptions GateFlags::options(std::vector<fs::path> inputs) const {
  GateOptions options{.policy = policy_ ? read_policy(*policy_) : Policy{}, .filter = filter_};
  if (threshold_percent_) {
    if (!std::isfinite(*threshold_percent_) || *threshold_percent_ < 0) {
      throw InputError("--threshold: expected a percentage of 0 or more, as in 2.5");
    }
    options.policy.threshold = *threshold_percent_ / 100;
  }
  if (policy_) inputs.emplace_back(*policy_);
  std::set<std::string> taken;
  for (const auto& output : outputs()) {
    if (!taken.insert(output).second)
      throw InputError(output + ": two outputs cannot both go there");
    refuse_to_overwrite(output, inputs);
    if (!is_stream(output)) require_writable_file(output);
  }
  return options;
}

void GateFlags::protect(const Side& side) const {
  std::vector<fs::path> inputs;
  inputs.reserve(side.files.size());
  for (const Results& file : side.files) inputs.emplace_back(file.name);
  for (const auto& output : outputs()) refuse_to_overwrite(output, inputs);
}

std::vector<std::string> GateFlags::outputs() const {
  std::vector<std::string> paths;
  for (const auto& output : {json_, markdown_, junit_}) {
    if (output) paths.push_back(*output);
  }
  return paths;
}

template <class Report>
void GateFlags::write(const Report& report, const char* kind) const {
  const bool stdout_is_taken = std::ranges::any_of(outputs(), is_standard_output);
  fmt::print(stdout_is_taken ? stderr : stdout, "{}", to_text(report));
  std::fflush(stdout);
  if (json_) write_report(*json_, kind, report);
  if (markdown_) write_file(*markdown_, to_markdown(report));
}

int GateFlags::finish(const Comparison& comparison) const {
  write(comparison, "comparison");
  if (junit_) write_file(*junit_, to_junit(comparison));
  return exit_code(comparison.verdict);
}

int GateFlags::finish(const History& history) const {
  write(history, "history");
  Verdict worst = Verdict::same;
  for (const CaseHistory& series : history.cases) {
    if (series.blocks) worst = std::max(worst, series.verdict);
  }
  return exit_code(worst);
}

}  // namespace kerf::cli
