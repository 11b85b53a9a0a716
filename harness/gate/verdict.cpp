#include "harness/gate/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "harness/gate/pool.hpp"
#include "reports/format.hpp"
#include "reports/interval.hpp"

namespace kerf {
namespace {

constexpr double kBoundTail = 0.05;

std::string why(const CaseResult& result) { return result.reason.value_or("no reason given"); }

std::string because(const std::string& what, const Rule& rule) {
  return rule.reason.empty() ? what : what + ": " + rule.reason;
}

std::optional<SideTime> side_time(const CaseResult* result) {
  if (result == nullptr || !result->time_ns) return std::nullopt;
  return SideTime{result->time_ns->median, result->time_ns->process_medians};
}

struct Ruling {
  Verdict verdict;
  bool blocks;
  std::optional<std::string> reason;
};

Ruling inconclusive(const Rules& rules, std::string reason) {
  return {Verdict::inconclusive, rules.policy.inconclusive_blocks, std::move(reason)};
}

Ruling judge_skipped(const CaseResult* base, const CaseResult& next, const Rules& rules) {
  if (next.skip_cause == SkipCause::no_gpu) {
    return {Verdict::failed, true, "skipped for lack of a GPU: " + why(next)};
  }
  if (base == nullptr ||
      (base->status == Status::skipped && base->skip_cause != SkipCause::no_gpu)) {
    return {Verdict::skipped, false, why(next)};
  }
  if (const Rule* rule = find_rule(rules.policy.removed, next.id)) {
    return {Verdict::skipped, false, because("removed on purpose", *rule)};
  }
  return {Verdict::failed, true, "newly skipped: " + why(next)};
}

/// For a case that lacks a time on one side or both.
Ruling judge_untimed(const CaseResult* base, const CaseResult* next, const Rules& rules) {
  if (next == nullptr) {
    const Rule* rule = find_rule(rules.policy.removed, base->id);
    if (rule != nullptr) return {Verdict::missing, false, because("removed on purpose", *rule)};
    return {Verdict::missing, true, "only the base has it"};
  }
  if (next->status == Status::failed) return {Verdict::failed, true, why(*next)};
  if (next->status == Status::skipped) return judge_skipped(base, *next, rules);
  if (base == nullptr) {
    return rules.base_cut ? inconclusive(rules, "the base was cut off, perhaps before this case")
                          : Ruling{Verdict::added, false, std::nullopt};
  }
  if (base->skip_cause == SkipCause::no_gpu) {
    return {Verdict::failed, true, "the base skipped it for lack of a GPU"};
  }
  const char* fate = base->status == Status::skipped ? "was skipped" : "failed";
  return {Verdict::added, false, fmt::format("in the base it {}: {}", fate, why(*base))};
}

/// Fills in the ratio and its bounds, and gives the one-sided, uncorrected lower bound.
double measure(const Timing& base, const Timing& next, const Rules& rules, ComparedCase& compared) {
  const auto processes = std::max(base.process_medians.size(), next.process_medians.size());
  const TimeRatio ratio(next, base);
  const ConfidenceInterval interval =
      ratio.interval(rules.tail * (rules.sequential ? look_at(processes).share : 1));
  compared.ratio = ratio.value();
  compared.low = interval.low;
  compared.high = interval.high;
  compared.upper_bound = ratio.drift_bound(kBoundTail);
  compared.base_time->outliers = ratio.denominator().outliers;
  compared.new_time->outliers = ratio.numerator().outliers;
  return ratio.interval(kBoundTail).low;
}

/// The ratio of the mean times, in which strays count.
double ratio_of_means(const ComparedCase& compared) {
  const auto mean = [](const SideTime& time) {
    const auto& times = time.process_medians;
    return std::accumulate(times.begin(), times.end(), 0.0) / times.size();
  };
  return mean(*compared.new_time) / mean(*compared.base_time);
}

Ruling judge_ratio(const ComparedCase& compared, double lower_bound, const Rule* accepted,
                   const Rules& rules) {
  if (*compared.low > limit_of(compared)) {
    if (accepted == nullptr) return {Verdict::slower, true, std::nullopt};
    return {Verdict::slower, true,
            fmt::format("more than the {} that the policy accepts",
                        format_percent(accepted->fraction))};
  }
  const double ruled_out =
      (1 + compared.accepted.value_or(0)) * (1 + std::max(kRuledOut, compared.threshold));
  if (lower_bound >= ruled_out) {
    // Too likely a regression for a policy to wave through.
    return {Verdict::inconclusive, true,
            fmt::format("noisy, but probably slower by {} or more", format_change(lower_bound))};
  }
  if (const int strays = compared.new_time->outliers;
      strays >= compared.base_time->outliers + 2 && ratio_of_means(compared) >= ruled_out) {
    return inconclusive(
        rules, fmt::format("{} of the new processes were far slower, and the mean changed by {}",
                           strays, format_change(ratio_of_means(compared))));
  }
  if (*compared.upper_bound >= ruled_out) {
    return inconclusive(rules, fmt::format("too noisy to judge: a change of {} is not ruled out",
                                           format_change(*compared.upper_bound)));
  }
  if (accepted != nullptr && *compared.low > 1 + compared.threshold) {
    return {Verdict::slower, false, because("accepted", *accepted)};
  }
  const bool faster = *compared.high < 1 / (1 + compared.threshold);
  return {faster ? Verdict::faster : Verdict::same, false, std::nullopt};
}

}  // namespace

Look look_at(std::size_t processes) {
  std::size_t size = kEnoughProcesses;
  double number = 1;
  for (; size < processes; ++number) size += (size + 1) / 2;
  return {size, 1 / (number * (number + 1))};
}

bool is_comparable(const CaseResult* base, const CaseResult* next) {
  return base != nullptr && next != nullptr && base->time_ns && next->status == Status::ok;
}

ComparedCase judge(const CaseResult* base, const CaseResult* next, const Rules& rules,
                   bool other_cpu) {
  const std::string& id = (next != nullptr ? next : base)->id;
  ComparedCase compared{.id = id,
                        .threshold = rules.policy.threshold_for(id),
                        .base_time = side_time(base),
                        .new_time = side_time(next)};
  const auto rule = [&]() -> Ruling {
    if (!is_comparable(base, next)) return judge_untimed(base, next, rules);
    const Rule* accepted = find_rule(rules.policy.accepted, id, rules.base_commit);
    if (accepted != nullptr) compared.accepted = accepted->fraction;
    const double lower_bound = measure(*base->time_ns, *next->time_ns, rules, compared);
    if (was_shared(*base) || was_shared(*next)) {
      return inconclusive(rules, "another process used the GPU while it was timed");
    }
    if (other_cpu && next->processor != Processor::gpu) {
      return inconclusive(rules,
                          "its time depends on the CPU, and the two sides had different CPUs");
    }
    return judge_ratio(compared, lower_bound, accepted, rules);
  };
  Ruling ruling = rule();
  compared.verdict = ruling.verdict;
  compared.blocks = ruling.blocks;
  compared.reason = std::move(ruling.reason);
  return compared;
}

}  // namespace kerf
