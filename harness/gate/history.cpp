#include "harness/gate/history.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/gate/pool.hpp"
#include "harness/gate/reasons.hpp"
#include "harness/gate/request.hpp"
#include "harness/gate/shifts.hpp"
#include "harness/gate/verdict.hpp"
#include "reports/error.hpp"
#include "reports/format.hpp"
#include "reports/id_filter.hpp"

namespace kerf {
namespace {

struct Measurement {
  const Side* commit;
  const RunReport* report;
  const CaseResult* result;
};

using Series = std::vector<Measurement>;

Verdict verdict_of(const Shift& shift, double threshold) {
  const int way = direction(shift.interval, threshold);
  return way > 0 ? Verdict::slower : way < 0 ? Verdict::faster : Verdict::same;
}

HistoryChange describe(const Shift& shift, const Series& series, double threshold) {
  const Measurement& before = series[shift.from];
  const Measurement& after = series[shift.to];
  auto reasons = case_changes(*before.result, *after.result, true);
  std::ranges::move(setup_changes(*before.report, *after.report), std::back_inserter(reasons));
  return {verdict_of(shift, threshold), shift.from,          shift.to,
          before.commit->name,          after.commit->name,  shift.ratio,
          shift.interval.low,           shift.interval.high, std::move(reasons)};
}

SeriesFit fit_of(const Series& series, const Policy& policy, double tail) {
  std::vector<LogTime> times;
  for (const Measurement& measured : series) times.push_back(log_time(*measured.result->time_ns));
  return fit_series(times, policy.threshold_for(series.front().result->id), tail);
}

/// Takes the spikes out of a series and names them in `strays`. Gives whether it ends in one.
bool drop_strays(Series& series, const Policy& policy, double tail,
                 std::vector<std::string>& strays) {
  // A stray can hide its neighbour from the first fit.
  for (int pass = 0;; ++pass) {
    auto spikes = fit_of(series, policy, tail).spikes;
    const bool ends_in_one = std::erase(spikes, series.size() - 1) > 0;
    if (spikes.empty() || pass == 2) return ends_in_one;
    for (; !spikes.empty(); spikes.pop_back()) {
      const auto stray = series.begin() + static_cast<std::ptrdiff_t>(spikes.back());
      strays.push_back(fmt::format("{} at {}", stray->result->id, stray->commit->name));
      series.erase(stray);
    }
  }
}

CaseHistory analyse(const Series& series, const Policy& policy, double tail) {
  CaseHistory history{.id = series.front().result->id};
  if (const auto& gpu = series.front().report->machine.gpu) history.gpu = gpu->name;
  const double threshold = policy.threshold_for(history.id);
  const SeriesFit fit = fit_of(series, policy, tail);
  for (std::size_t i = 0; i < series.size(); ++i) {
    const Timing& time = *series[i].result->time_ns;
    const ConfidenceInterval interval = process_interval(time.process_medians);
    history.points.push_back({series[i].commit->name, time.median, interval.low, interval.high,
                              time.process_medians.size(), fit.levels_ns[i]});
  }
  for (const Shift& shift : fit.shifts)
    history.changes.push_back(describe(shift, series, threshold));
  // Each move may be too small to show, and their sum still be plain.
  history.verdict = verdict_of(fit.whole, threshold);
  if (fit.shifts.empty() && history.verdict != Verdict::same) {
    history.changes.push_back(describe(fit.whole, series, threshold));
  }
  history.ratio = fit.whole.ratio;
  std::set<const Rule*> accepted;
  for (const Measurement& measured : series)
    accepted.insert(find_rule(policy.accepted, history.id, measured.commit->name));
  double limit = 1 + threshold;
  for (const Rule* rule : accepted) limit *= rule != nullptr ? 1 + rule->fraction : 1;
  history.blocks = fit.whole.interval.low > limit;
  return history;
}

/// Where strays occur, a slowdown that rests on the last process alone may be one more.
void doubt_last_point(const Series& series, const Policy& policy, double tail,
                      CaseHistory& history) {
  if (!history.blocks) return;
  CaseHistory before = analyse({series.begin(), series.end() - 1}, policy, tail);
  if (before.blocks) return;
  history.changes = std::move(before.changes);
  history.verdict = Verdict::inconclusive;
  history.blocks = policy.inconclusive_blocks;
  history.reason = "one process at the last commit is slow, and this history has strays";
}

/// The last commit that has results for one model of GPU.
class LastCommit {
 public:
  LastCommit(const Side& commit, const RunReport& report) : commit_(&commit) {
    for (const CaseResult& result : report.cases) cases_[result.id] = &result;
  }

  /// Gives a case that has failed or vanished by now the verdict that a comparison would.
  void judge_end(const Measurement& last, const Policy& policy, CaseHistory& history) {
    const auto found = cases_.find(history.id);
    const CaseResult* now = found == cases_.end() ? nullptr : found->second;
    if (is_comparable(last.result, now)) return;
    const Request& request =
        requests_.try_emplace(last.commit, *last.commit, *commit_).first->second;
    if (now == nullptr && !request.includes(*last.result)) return;
    const ComparedCase end = judge(last.result, now, {policy});
    // What is gone on purpose is no longer slow.
    history.blocks = end.blocks;
    history.verdict = end.verdict;
    history.reason =
        fmt::format("last timed at {}{}", last.commit->name,
                    now != nullptr || !end.blocks ? "; " + end.reason.value_or("") : "");
  }

 private:
  const Side* commit_;
  std::map<std::string_view, const CaseResult*> cases_;
  std::map<const Side*, Request> requests_;
};

/// Sorts pooled results into a series for each case and model of GPU.
class Collector {
 public:
  explicit Collector(std::vector<std::string>& notes) : notes_(notes) {}

  void add(const Measurement& measured) {
    const CaseResult& result = *measured.result;
    if (!result.time_ns || was_shared(result)) {
      if (result.status != Status::skipped) ++unsound_;
      return;
    }
    const auto [place, added] =
        places_.try_emplace({gpu_model(*measured.report), result.id}, all_.size());
    if (added) all_.emplace_back();
    Series& series = all_[place->second];
    if (const auto difference = added ? std::nullopt : conflict(*series.back().result, result)) {
      notes_.push_back(fmt::format("The history of {} starts again at {}: {}.", result.id,
                                   measured.commit->name, *difference));
      series.clear();
    }
    series.push_back(measured);
  }

  std::vector<Series> finish() {
    if (unsound_ > 0) {
      notes_.push_back(
          fmt::format("Results left out as failed, or as timed on a shared GPU: {}.", unsound_));
    }
    return std::move(all_);
  }

 private:
  std::vector<std::string>& notes_;
  std::map<std::pair<std::string, std::string>, std::size_t> places_;
  std::vector<Series> all_;
  std::size_t unsound_ = 0;
};

std::string first_date(const Side& commit) {
  return std::ranges::min_element(
             commit.files, {},
             [](const Results& file) { return std::string_view(file.report.created); })
      ->report.created;
}

}  // namespace

std::vector<Side> read_commits(const std::filesystem::path& folder, bool by_name,
                               std::vector<std::string>& notes) {
  std::vector<Side> commits;
  std::map<std::string, std::size_t> places;
  for (const auto& entry : folder_entries(folder)) {
    const std::string own_name =
        std::filesystem::is_directory(entry) ? entry.filename() : entry.stem();
    for (Results& file : find_results(entry, notes)) {
      std::string name = file.report.commit.value_or(own_name);
      // Uncommitted work differs from one run to the next.
      if (file.report.commit && name.ends_with("-dirty")) name += fmt::format(" ({})", own_name);
      const auto [place, added] = places.try_emplace(name, commits.size());
      if (added) commits.push_back({name});
      commits[place->second].files.push_back(std::move(file));
    }
  }
  if (commits.size() < 2) {
    throw InputError(
        fmt::format("{}: it holds results of {}, and a history needs two or more\n"
                    "  hint: keep a result file, or a folder of them, for each commit",
                    folder.string(), commits.empty() ? "no commit" : "one commit"));
  }
  if (by_name) return commits;
  if (std::ranges::any_of(commits, [](const Side& commit) { return first_date(commit).empty(); })) {
    notes.emplace_back("Some results have no date, so all are in the order of their files' names.");
  } else {
    std::ranges::stable_sort(commits, {}, first_date);
  }
  return commits;
}

History find_history(const std::vector<Side>& commits, const GateOptions& options) {
  std::set<std::string> by_mean;
  for (const Side& commit : commits) add_mean_only(commit.files, by_mean);
  History history;
  std::vector<std::map<std::string, RunReport>> pooled;
  pooled.reserve(commits.size());
  const IdFilter keeps = id_filter(options.filter);
  Collector collector(history.notes);
  std::map<std::string, std::pair<const Side*, const RunReport*>> latest;
  for (const Side& commit : commits) {
    history.commits.push_back(commit.name);
    for (const auto& [model, report] : pooled.emplace_back(pool(commit.files, by_mean))) {
      latest[model] = {&commit, &report};
      for (const CaseResult& result : report.cases) {
        if (keeps(result.id)) collector.add({&commit, &report, &result});
      }
    }
  }
  std::vector<Series> all = collector.finish();
  if (std::ranges::none_of(all, [](const Series& series) { return series.size() > 1; })) {
    throw InputError(fmt::format("no case{} has a time at two commits on one model of GPU",
                                 options.filter ? " that matches --filter" : ""));
  }
  const Policy& policy = options.policy;
  const double tail = kFalseAlarmRate / static_cast<double>(all.size());
  std::vector<std::string> strays;
  std::vector<bool> ends_in_spike;
  ends_in_spike.reserve(all.size());
  for (Series& series : all) ends_in_spike.push_back(drop_strays(series, policy, tail, strays));
  std::map<std::string, LastCommit> ends;
  for (const auto& [model, last] : latest) ends.try_emplace(model, *last.first, *last.second);
  for (std::size_t i = 0; i < all.size(); ++i) {
    CaseHistory& found = history.cases.emplace_back(analyse(all[i], policy, tail));
    if (ends_in_spike[i] && !strays.empty()) doubt_last_point(all[i], policy, tail, found);
    ends.at(gpu_model(*all[i].back().report)).judge_end(all[i].back(), policy, found);
  }
  if (!strays.empty())
    history.notes.push_back("Lone slow processes, left out as strays: " + some_of(strays));
  return history;
}

}  // namespace kerf
