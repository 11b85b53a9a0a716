#include "harness/gate/compare.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/gate/pool.hpp"
#include "harness/gate/reasons.hpp"
#include "harness/gate/request.hpp"
#include "harness/gate/verdict.hpp"
#include "reports/error.hpp"
#include "reports/format.hpp"
#include "reports/id_filter.hpp"
#include "reports/interval.hpp"

namespace kerf {
namespace {

using Pooled = std::map<std::string, RunReport>;

std::set<std::string> named_models(const Pooled& reports) {
  std::set<std::string> models;
  for (const auto& [model, report] : reports) models.insert(model);
  models.erase("");
  return models;
}

/// Leaves both sides with the same keys.
void align_models(Pooled& base, Pooled& next, const Request& request) {
  if (request.some_devices() && std::ranges::includes(named_models(base), named_models(next))) {
    std::erase_if(base, [&](const auto& entry) { return !next.contains(entry.first); });
  }
  const auto before = named_models(base);
  const auto after = named_models(next);
  if (!before.empty() && !after.empty() && before != after) {
    throw InputError(
        printable(
            fmt::format("the results come from different GPUs: the base from {}, the new from {}",
                        fmt::join(before, " and "), fmt::join(after, " and "))) +
        "\n  hint: measure both on one model; `kerf table` sets two devices side by side");
  }
  // A side with no GPU, or from a tool that names none, is matched with the other's only one.
  if (base.size() == 1 && next.size() == 1) {
    auto entry = base.extract(base.begin());
    entry.key() = next.begin()->first;
    base.insert(std::move(entry));
  }
  for (const auto& [model, report] : base) next.try_emplace(model);
  for (const auto& [model, report] : next) base.try_emplace(model);
}

struct Pair {
  std::string model;
  const CaseResult* base = nullptr;
  const CaseResult* next = nullptr;
};

/// In the base's order, with the new cases last. Counts those not asked for in `left_out`.
std::vector<Pair> match_cases(const Pooled& base, const Pooled& next, const Request& request,
                              const IdFilter& keeps, std::size_t& left_out) {
  std::vector<Pair> pairs;
  for (const auto& [model, report] : next) {
    std::map<std::string_view, const CaseResult*> unmatched;
    for (const CaseResult& result : report.cases) {
      if (keeps(result.id)) unmatched[result.id] = &result;
    }
    for (const CaseResult& result : base.at(model).cases) {
      if (!keeps(result.id)) continue;
      if (const auto twin = unmatched.extract(result.id)) {
        if (const auto difference = conflict(result, *twin.mapped())) {
          throw InputError(
              fmt::format("{}: the two sides ran different things under this id: {}\n"
                          "  hint: name the value in the config, or measure the base again",
                          printable(result.id), *difference));
        }
        pairs.push_back({model, &result, twin.mapped()});
      } else if (request.includes(result)) {
        pairs.push_back({model, &result, nullptr});
      } else {
        ++left_out;
      }
    }
    for (const CaseResult& result : report.cases) {
      if (unmatched.contains(result.id)) pairs.push_back({model, nullptr, &result});
    }
  }
  return pairs;
}

[[noreturn]] void refuse_disjoint(const Side& base, const Side& next, const GateOptions& options) {
  const auto example = [](const Side& side) -> std::string {
    for (const Results& file : side.files) {
      if (!file.report.cases.empty())
        return "such as " + shorten(printable(file.report.cases.front().id), 200);
    }
    return "none";
  };
  throw InputError(
      fmt::format("{} and {} have no case in common{}\n  base cases: {}\n  new cases: {}",
                  printable(base.name), printable(next.name),
                  options.filter ? " that matches --filter" : "", example(base), example(next)));
}

bool lacks_gpu_cases(const std::vector<Pair>& pairs) {
  const auto on_gpu = [](const CaseResult* result) {
    return result != nullptr && result->processor == Processor::gpu;
  };
  return std::ranges::any_of(pairs, on_gpu, &Pair::base) &&
         std::ranges::none_of(pairs, on_gpu, &Pair::next) &&
         std::ranges::any_of(pairs, [](const Pair& pair) { return pair.next != nullptr; });
}

bool is_cut(const Side& side) {
  return std::ranges::any_of(side.files, [](const Results& file) { return !file.report.complete; });
}

ComparedSide describe(const Side& side, const Pooled& reports, std::vector<std::string>& notes) {
  std::set<std::string> commits;
  for (const Results& file : side.files) {
    if (file.report.commit) commits.insert(*file.report.commit);
  }
  ComparedSide described{.name = side.name};
  if (commits.size() == 1) described.commit = *commits.begin();
  if (reports.size() == 1) described.machine = reports.begin()->second.machine;
  if (commits.size() > 1) {
    notes.push_back(fmt::format("{} pools results from {} commits.", side.name, commits.size()));
  }
  if (is_cut(side))
    notes.push_back(fmt::format("A run of {} was cut off before its end.", side.name));
  return described;
}

void add_advice(Comparison& comparison, const GateOptions& options) {
  std::size_t fewest = kEnoughProcesses;
  std::vector<std::string> strays;
  std::size_t unneeded = 0;
  for (const ComparedCase& compared : comparison.cases) {
    if (!compared.ratio) continue;
    for (const SideTime* time : {&*compared.base_time, &*compared.new_time}) {
      fewest = std::min(fewest, time->process_medians.size());
      if (time->outliers == 0) continue;
      strays.push_back(fmt::format(
          "{} of {} in the {} {}, at up to {}", time->outliers, time->process_medians.size(),
          time == &*compared.base_time ? "base's" : "new", compared.id,
          format_change(std::ranges::max(time->process_medians) / time->median_ns)));
    }
    if (compared.accepted && *compared.high < 1 + compared.threshold) ++unneeded;
  }
  auto& notes = comparison.notes;
  if (fewest < kEnoughProcesses) {
    notes.push_back(fmt::format(
        "With {} on a side, a drift of {} between processes is {}, and small changes cannot be "
        "seen. {}",
        fewest == 1 ? "one process" : fmt::format("{} processes", fewest),
        format_percent(kAssumedDrift), fewest == 1 ? "assumed" : "partly assumed",
        options.sequential
            ? "Raise --budget."
            : "Compare folders with the results of five or more processes, or use kerf ab."));
  }
  if (!strays.empty())
    notes.push_back("Slow strays among the processes, left out: " + some_of(strays));
  if (unneeded > 0) {
    notes.push_back(
        fmt::format("Cases whose accepted slowdown did not occur: {}. Remove their entries from "
                    "the policy, or they will let a later slowdown through.",
                    unneeded));
  }
}

Verdict overall(const std::vector<ComparedCase>& cases) {
  Verdict verdict = Verdict::same;
  for (const ComparedCase& compared : cases) {
    if (compared.blocks || compared.verdict == Verdict::faster)
      verdict = std::max(verdict, compared.verdict);
  }
  return verdict;
}

}  // namespace

std::string some_of(std::vector<std::string> items) {
  constexpr std::size_t kNamed = 5;
  if (const std::size_t count = items.size(); count > kNamed + 1) {
    items.resize(kNamed);
    items.push_back(fmt::format("and {} more", count - kNamed));
  }
  return fmt::format("{}.", fmt::join(items, "; "));
}

std::string id_on(const std::string& id, const std::string& model) {
  return model.empty() ? id : fmt::format("{} on {}", id, model);
}

Comparison compare(const Side& base, const Side& next, const GateOptions& options) {
  std::set<std::string> by_mean;
  add_mean_only(base.files, by_mean);
  add_mean_only(next.files, by_mean);
  Pooled before = pool(base.files, by_mean);
  Pooled after = pool(next.files, by_mean);
  const Request request(base, next);
  align_models(before, after, request);

  Comparison comparison;
  comparison.base_side = describe(base, before, comparison.notes);
  comparison.new_side = describe(next, after, comparison.notes);
  std::size_t left_out = 0;
  const auto pairs = match_cases(before, after, request, id_filter(options.filter), left_out);
  if (!is_cut(next) &&
      std::ranges::none_of(pairs, [](const Pair& pair) { return pair.base && pair.next; })) {
    refuse_disjoint(base, next, options);
  }

  const auto tests = std::ranges::count_if(
      pairs, [](const Pair& pair) { return is_comparable(pair.base, pair.next); });
  const Rules rules{.policy = options.policy,
                    .base_commit = comparison.base_side.commit,
                    .tail = kFalseAlarmRate / std::max(1.0, static_cast<double>(tests)),
                    .sequential = options.sequential,
                    .base_cut = is_cut(base)};
  for (const Pair& pair : pairs) {
    const auto& base_cpu = before.at(pair.model).machine.cpu;
    const auto& new_cpu = after.at(pair.model).machine.cpu;
    ComparedCase& compared = comparison.cases.emplace_back(
        judge(pair.base, pair.next, rules, base_cpu && new_cpu && base_cpu != new_cpu));
    if (compared.ratio)
      compared.changes = case_changes(*pair.base, *pair.next, compared.verdict != Verdict::same);
    if (after.size() > 1) compared.id = id_on(compared.id, pair.model);
  }
  for (const auto& [model, report] : after) {
    std::ranges::move(setup_changes(before.at(model), report),
                      std::back_inserter(comparison.changes));
  }

  comparison.verdict =
      std::max(overall(comparison.cases), is_cut(next) ? Verdict::failed : Verdict::same);
  if (tests == 0 && comparison.verdict < Verdict::missing) {
    const ComparedCase& first = comparison.cases.front();
    throw InputError(fmt::format(
        "no case has a time on both sides, so nothing was compared\n  {}: {}", printable(first.id),
        printable(first.reason.value_or(to_string(first.verdict)))));
  }
  if (lacks_gpu_cases(pairs)) {
    comparison.notes.emplace_back(
        "The new run has CPU cases alone, as with --device cpu. Choose them with --filter.");
  }
  if (left_out > 0) {
    comparison.notes.push_back(
        fmt::format("Cases of the base that the new run was not asked for: {}.", left_out));
  }
  add_advice(comparison, options);
  return comparison;
}

}  // namespace kerf
