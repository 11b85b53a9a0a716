#include <fmt/chrono.h>
#include <fmt/format.h>

#include <ctime>
#include <numeric>
#include <set>

#include "reports/format.hpp"
#include "reports/results/readers.hpp"

namespace kerf {
namespace {

/// The rows of one benchmark.
struct Rows {
  CaseResult result;
  std::vector<double> repetitions_ns;
  std::map<std::string, double> aggregates_ns;
  std::int64_t repetitions = 0;
};

double unit_ns(const std::string& unit) {
  static const std::map<std::string, double> kUnits{
      {"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};
  const auto found = kUnits.find(unit);
  if (found != kUnits.end()) return found->second;
  throw FieldError("time_unit", fmt::format("\"{}\" is not ns, us, ms or s", printable(unit)));
}

struct RowName {
  std::string benchmark;
  /// Empty for a repetition.
  std::string aggregate;
};

/// Files before 2019 mark aggregates by a suffix alone, which a benchmark's own name may have too.
RowName name_of(const Json& row, const std::set<std::string>& all_names) {
  const auto name = required_field<std::string>(row, "name");
  if (row.contains("run_name")) {
    return {required_field<std::string>(row, "run_name"),
            field_or<std::string>(row, "aggregate_name", "")};
  }
  const std::string stem = name.substr(0, name.rfind('_'));
  const std::string suffix = name.substr(stem.size());
  if ((suffix == "_mean" || suffix == "_median" || suffix == "_stddev") &&
      all_names.contains(stem + "_mean") && all_names.contains(stem + "_stddev")) {
    return {stem, suffix.substr(1)};
  }
  return {name, ""};
}

void add_row(const Json& row, const std::string& aggregate, Rows& rows) {
  CaseResult& result = rows.result;
  if (field_or(row, "error_occurred", false)) {
    result.status = Status::failed;
    result.reason = field_or<std::string>(row, "error_message", "it reported an error");
    return;
  }
  if (field_or(row, "skipped", false)) {
    if (result.status == Status::failed) return;
    result.status = Status::skipped;
    result.skip_cause = SkipCause::benchmark;
    result.reason = field_or<std::string>(row, "skip_message", "no reason given");
    return;
  }
  if (!row.contains("real_time")) throw FieldError("real_time", "missing");
  const double time_ns = field_or(row, "real_time", std::nan("")) *
                         unit_ns(field_or<std::string>(row, "time_unit", "ns"));
  if (!aggregate.empty()) {
    rows.aggregates_ns[aggregate] = time_ns;
    rows.repetitions = field_or<std::int64_t>(row, "iterations", 0);
  } else if (std::isfinite(time_ns)) {
    rows.repetitions_ns.push_back(time_ns);
  } else {
    result.status = Status::failed;
    result.reason = "its time is not a number";
  }
}

void add_case(Rows& rows, Results& results) {
  CaseResult& result = results.report.cases.emplace_back(std::move(rows.result));
  if (result.status != Status::ok) return;
  const auto& times = rows.repetitions_ns;
  const auto& aggregates = rows.aggregates_ns;
  if (!times.empty()) {
    result.time_ns = one_process(times);
    results.means[result.id] = {std::accumulate(times.begin(), times.end(), 0.0) / times.size()};
    return;
  }
  const auto found = aggregates.find(aggregates.contains("median") ? "median" : "mean");
  if (found == aggregates.end()) return;
  std::optional<double> noise;
  if (aggregates.contains("stddev")) noise = aggregates.at("stddev") / found->second;
  result.time_ns = one_process(found->second, rows.repetitions, noise);
  if (aggregates.contains("mean")) {
    results.means[result.id] = {aggregates.at("mean"), found->first == "mean"};
  }
}

/// "2022-05-28T10:59:14+02:00" as UTC. Older files give no zone, and are taken as they are.
std::string utc(const std::string& date) {
  for (const char* format : {"%Y-%m-%dT%H:%M:%S%z", "%Y-%m-%d %H:%M:%S"}) {
    std::tm parts{};
    if (strptime(date.c_str(), format, &parts) == nullptr) continue;
    const long offset = parts.tm_gmtoff;
    return fmt::format("{:%FT%T}Z", fmt::gmtime(timegm(&parts) - offset));
  }
  return "";
}

/// `gpu` and `commit` are there if the program or --benchmark_context added them.
void read_context(const Json& context, RunReport& report) {
  report.created = utc(field_or<std::string>(context, "date", ""));
  read_field(context, "num_cpus", report.machine.cpu_threads);
  if (context.contains("gpu") && context["gpu"].is_string()) {
    report.machine.gpu = Gpu{.name = context["gpu"]};
  }
  if (context.contains("commit") && context["commit"].is_string()) {
    read_field(context, "commit", report.commit);
  }
}

}  // namespace

Results read_google_benchmark(const Json& json) {
  Results results{.tool = Tool::google_benchmark};
  if (json.contains("context") && json["context"].is_object()) {
    read_context(json["context"], results.report);
  }
  std::set<std::string> all_names;
  for_each_item(json, "benchmarks", [&](const std::string&, const Json& row) {
    all_names.insert(required_field<std::string>(row, "name"));
  });

  std::vector<Rows> benchmarks;
  // Two benchmarks can have one name; the index of its family tells them apart.
  std::map<std::string, std::map<std::int64_t, std::size_t>> places;
  for_each_item(json, "benchmarks", [&](const std::string&, const Json& row) {
    if (!row.contains("real_time") && (row.contains("big_o") || row.contains("rms"))) return;
    const RowName name = name_of(row, all_names);
    auto& namesakes = places[name.benchmark];
    const auto [place, added] =
        namesakes.try_emplace(field_or<std::int64_t>(row, "family_index", 0), benchmarks.size());
    if (added) {
      benchmarks.push_back({.result = {.id = numbered(name.benchmark, namesakes.size()),
                                       .workload = name.benchmark}});
    }
    add_row(row, name.aggregate, benchmarks[place->second]);
  });
  for (Rows& rows : benchmarks) add_case(rows, results);
  return results;
}

}  // namespace kerf
