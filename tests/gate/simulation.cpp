#include "tests/gate/simulation.hpp"

#include <algorithm>
#include <random>

#include "harness/gate/alternation.hpp"
#include "harness/gate/history.hpp"
#include "reports/statistics.hpp"

namespace kerf::test {
namespace {

constexpr int kSamples = 50;
/// Five rounds then leave the default budget at its least.
constexpr double kProcessSeconds = 0.05;

class World {
 public:
  explicit World(const Scenario& scenario) : scenario_(scenario), medians_(2000) {
    std::exponential_distribution<double> noise(100);
    for (double& result : medians_) {
      std::vector<double> samples(kSamples);
      for (double& sample : samples)
        sample = (1 + noise(random_)) * (unit() < 0.02 ? 1 + 2 * unit() : 1);
      result = median(samples);
    }
  }

  double process(double time_ns) {
    const double stray = unit() < scenario_.stray_processes ? 1.05 + 0.45 * unit() : 1;
    return time_ns * std::exp(scenario_.drift * normal_(random_)) * stray *
           medians_[random_() % medians_.size()];
  }

  Side side(double slowdown, int processes) {
    std::vector<CaseResult> cases;
    for (int c = 0; c < scenario_.cases; ++c) {
      std::vector<double> times(processes);
      for (double& time : times) time = process(true_ns(c, slowdown));
      cases.push_back(timed(std::to_string(c), times));
    }
    return side_of(std::move(cases));
  }

  static double true_ns(std::size_t index, double slowdown) {
    return index == 0 ? 1e5 * (1 + slowdown) : 1e5;
  }

  double now_s = 0;

 private:
  double unit() { return std::uniform_real_distribution<double>()(random_); }

  Scenario scenario_;
  std::mt19937_64 random_{5};
  std::normal_distribution<double> normal_;
  /// What the samples of a process come to. They are drawn once, to save time.
  std::vector<double> medians_;
};

class SimulatedBuild : public Contender {
 public:
  SimulatedBuild(World& world, double slowdown) : world_(world), slowdown_(slowdown) {}

  void time(const Run::Only& only) override {
    world_.now_s += kProcessSeconds;
    if (!only) {
      side_ = world_.side(slowdown_, 1);
      return;
    }
    for (const auto& id : *only) {
      const std::size_t index = std::stoul(id);
      side_.files[0].report.cases[index].time_ns->process_medians.push_back(
          world_.process(World::true_ns(index, slowdown_)));
    }
  }

  [[nodiscard]] Side results() const override { return side_; }

 private:
  World& world_;
  double slowdown_;
  Side side_;
};

void count(const Comparison& comparison, bool first_changed, int trials, Rates& rates) {
  const auto& cases = comparison.cases;
  const auto is_slower = [](const ComparedCase& compared) {
    return compared.verdict == Verdict::slower;
  };
  const double share = 1.0 / trials;
  if (comparison.verdict >= Verdict::inconclusive) rates.not_passed += share;
  if (std::any_of(cases.begin() + (first_changed ? 1 : 0), cases.end(), is_slower))
    rates.false_alarm += share;
  if (is_slower(cases.front())) rates.caught += share;
  if (!cases.front().blocks) rates.first_passed += share;
  for (const ComparedCase& compared : cases) {
    rates.processes += share * std::ssize(compared.new_time->process_medians) / std::ssize(cases);
  }
}

}  // namespace

CaseResult timed(const std::string& id, const std::vector<double>& process_medians) {
  return {.id = id,
          .time_ns = Timing{.median = median(process_medians), .process_medians = process_medians}};
}

Side side_of(std::vector<CaseResult> cases) {
  return {"side", {{.report = {.cases = std::move(cases)}}}};
}

Rates simulate_compare(const Scenario& scenario, int trials) {
  World world(scenario);
  Rates rates;
  for (int trial = 0; trial < trials; ++trial) {
    const Side base = world.side(0, scenario.processes);
    count(compare(base, world.side(scenario.slowdown, scenario.processes), {}),
          scenario.slowdown > 0, trials, rates);
  }
  return rates;
}

Rates simulate_ab(const Scenario& scenario, int trials) {
  World world(scenario);
  Rates rates;
  for (int trial = 0; trial < trials; ++trial) {
    SimulatedBuild base(world, 0);
    SimulatedBuild next(world, scenario.slowdown);
    count(alternate(base, next, {.now_s = [&] { return world.now_s; }}), scenario.slowdown > 0,
          trials, rates);
  }
  return rates;
}

Rates simulate_history(const Scenario& scenario, int trials) {
  World world(scenario);
  Rates rates;
  const int from = (scenario.commits - 1 - scenario.steps) / 2;
  const double share = 1.0 / trials;
  for (int trial = 0; trial < trials; ++trial) {
    std::vector<Side> commits;
    for (int commit = 0; commit < scenario.commits; ++commit) {
      const double done = std::clamp(1.0 * (commit - from) / scenario.steps, 0.0, 1.0);
      commits.push_back(world.side(scenario.slowdown * done, scenario.processes));
    }
    const auto cases = find_history(commits, {}).cases;
    const auto& changes = cases.front().changes;
    if (std::ranges::any_of(cases, &CaseHistory::blocks)) rates.not_passed += share;
    if (std::any_of(cases.begin() + 1, cases.end(),
                    [](const auto& c) { return !c.changes.empty(); })) {
      rates.false_alarm += share;
    }
    (cases.front().blocks ? rates.caught : rates.first_passed) += share;
    const int slack = scenario.steps == 1 ? 0 : 5;
    if (changes.size() == 1 && std::abs(static_cast<int>(changes[0].from) - from) <= slack &&
        std::abs(static_cast<int>(changes[0].to) - from - scenario.steps) <= slack) {
      rates.placed += share;
    }
  }
  rates.processes = scenario.processes;
  return rates;
}

}  // namespace kerf::test
