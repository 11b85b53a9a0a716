#include "harness/gate/alternation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <random>

#include "harness/gate/verdict.hpp"
#include "reports/interval.hpp"

namespace kerf {
namespace {

constexpr double kLeastBudgetSeconds = 10;
constexpr double kBudgetPerFirstLook = 3;
constexpr std::size_t kMostRounds = 210;

template <class Choose>
std::set<std::string> timed_cases(const Comparison& comparison, Choose choose) {
  std::set<std::string> ids;
  for (const ComparedCase& compared : comparison.cases) {
    if (compared.ratio && choose(compared)) ids.insert(compared.id);
  }
  return ids;
}

bool is_undecided(const ComparedCase& compared) {
  return *compared.low <= limit_of(compared) && limit_of(compared) <= *compared.high;
}

bool has_changed(const ComparedCase& compared) {
  return compared.verdict == Verdict::slower || compared.verdict == Verdict::faster;
}

class Alternation {
 public:
  Alternation(Contender& base, Contender& next, AlternationOptions options)
      : base_(base),
        next_(next),
        options_(std::move(options)),
        random_(options_.seed),
        budget_s_(options_.budget_s.value_or(std::numeric_limits<double>::infinity())) {
    options_.gate.sequential = true;
  }

  Comparison run() {
    options_.progress("preparing");
    base_.prepare(false);
    next_.prepare(true);
    time_round();
    // Cases that failed or vanished need no more runs, and sides that do not match need none.
    open_ = timed_cases(judge(), [](const ComparedCase&) { return true; });
    while (!open_->empty() && can_afford_a_round()) {
      time_round();
      if (rounds_ == look_at(rounds_).processes) look();
    }
    Comparison comparison = judge();
    if (const auto changed = timed_cases(comparison, has_changed); !changed.empty()) {
      options_.progress("looking for reasons");
      base_.explain(changed);
      next_.explain(changed);
      comparison = judge();
    }
    if (const auto count = timed_cases(comparison, is_undecided).size();
        count > 0 && rounds_ >= kEnoughProcesses) {
      comparison.notes.push_back(fmt::format(
          "Cases whose interval still holds the threshold after {} rounds: {}.{}", rounds_, count,
          rounds_ < kMostRounds ? " A larger --budget narrows it." : ""));
    }
    return comparison;
  }

 private:
  [[nodiscard]] Comparison judge() const {
    return compare(base_.results(), next_.results(), options_.gate);
  }

  [[nodiscard]] bool can_afford_a_round() const {
    return rounds_ < kMostRounds && spent_s_ + last_round_s_ <= budget_s_;
  }

  /// Each two rounds are ABBA or BAAB, by chance, so that neither a warming machine nor going
  /// first favours a side.
  void time_round() {
    base_first_ = rounds_ % 2 == 0 ? random_() % 2 == 0 : !base_first_;
    ++rounds_;
    options_.progress(open_ ? fmt::format("round {}, cases: {}", rounds_, open_->size())
                            : "round 1");
    const double start_s = options_.now_s();
    (base_first_ ? base_ : next_).time(open_);
    (base_first_ ? next_ : base_).time(open_);
    last_round_s_ = options_.now_s() - start_s;
    spent_s_ += last_round_s_;
  }

  /// A case is closed only here, where its test has a share of the false-alarm rate.
  void look() {
    if (rounds_ == kEnoughProcesses && !options_.budget_s) {
      budget_s_ = std::max(kLeastBudgetSeconds, kBudgetPerFirstLook * spent_s_);
    }
    const std::size_t before = open_->size();
    open_ = timed_cases(judge(), [&](const ComparedCase& compared) {
      return open_->contains(compared.id) && is_undecided(compared);
    });
    last_round_s_ *= static_cast<double>(open_->size()) / static_cast<double>(before);
  }

  Contender& base_;
  Contender& next_;
  AlternationOptions options_;
  std::mt19937 random_;
  double budget_s_;
  Run::Only open_;
  std::size_t rounds_ = 0;
  bool base_first_ = true;
  double spent_s_ = 0;
  double last_round_s_ = 0;
};

}  // namespace

Comparison alternate(Contender& base, Contender& next, AlternationOptions options) {
  return Alternation(base, next, std::move(options)).run();
}

}  // namespace kerf
