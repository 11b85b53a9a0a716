#include <gtest/gtest.h>

#include <cmath>

#include "harness/gate/verdict.hpp"
#include "reports/interval.hpp"
#include "tests/gate/simulation.hpp"

namespace kerf::test {
namespace {

constexpr int kTrials = 1000;

TEST(Interval, MatchesStudentsTOnLogarithms) {
  // The logarithms are -0.02 to 0.02: their mean has an error of 0.00707, and t(4) is 2.776.
  const ConfidenceInterval interval =
      process_interval({std::exp(-0.02), std::exp(-0.01), 1, std::exp(0.01), std::exp(0.02)});
  EXPECT_NEAR(std::log(interval.high), 0.01963, 1e-5);
  EXPECT_NEAR(std::log(interval.low), -0.01963, 1e-5);
}

TEST(Interval, TwoEqualProcessesProveLittle) {
  // Three of four degrees of freedom come from the assumed 2.5%.
  EXPECT_NEAR(process_interval({100, 100}).high, 104.3, 0.1);
}

TEST(Interval, AssumesTheDriftOfALoneProcess) {
  const TimeRatio ratio(*timed("a", {200}).time_ns, *timed("a", {100}).time_ns);
  EXPECT_EQ(ratio.value(), 2);
  // t(8) is 2.306.
  EXPECT_NEAR(std::log(ratio.interval().high / 2), 2.306 * 0.025 * std::sqrt(2), 1e-4);
}

TEST(Looks, ShareOutNoMoreThanTheWholeErrorRate) {
  double sum = 0;
  for (Look look = look_at(1); look.processes < 100000; look = look_at(look.processes + 1))
    sum += look.share;
  EXPECT_LE(sum, 1);
  EXPECT_GT(sum, 0.9);
}

TEST(Rates, EqualCodePasses) { EXPECT_LE(simulate_compare({}, kTrials).not_passed, 0.01); }

TEST(Rates, EqualCodeIsNotCalledSlowerUnderLargeDrift) {
  EXPECT_LE(simulate_compare({.drift = 0.03}, 2 * kTrials).false_alarm, 0.01);
}

TEST(Rates, SlowdownsAreCaught) {
  EXPECT_GE(simulate_compare({.slowdown = 0.05}, kTrials).caught, 0.95);
  EXPECT_GE(simulate_compare({.drift = 0.001, .slowdown = 0.025}, kTrials).caught, 0.95);
  EXPECT_GE(simulate_compare({.slowdown = 0.05, .stray_processes = 0.02}, kTrials).caught, 0.95);
}

TEST(Rates, NoiseDoesNotLetTenPercentPass) {
  EXPECT_LE(simulate_compare({.drift = 0.02, .slowdown = 0.10}, 2 * kTrials).first_passed, 0.05);
}

TEST(Rates, LookingAgainAndAgainKeepsTheErrorRate) {
  // A case that lies exactly on the threshold is the worst there is.
  EXPECT_LE(simulate_ab({.cases = 1, .slowdown = 0.01}, 2 * kTrials).caught, 0.01);
}

TEST(Rates, FurtherRunsFindWhatFiveMiss) {
  EXPECT_LE(simulate_compare({.slowdown = 0.02}, 100).caught, 0.3);
  const Rates rates = simulate_ab({.slowdown = 0.02}, 100);
  EXPECT_GE(rates.caught, 0.95);
  EXPECT_LE(rates.processes, 20);
}

TEST(Rates, HistoryPlacesAStepAndCatchesACreep) {
  const Rates step = simulate_history({.slowdown = 0.05}, 200);
  EXPECT_GE(step.placed, 0.95);
  EXPECT_LE(step.false_alarm, 0.01);
  EXPECT_GE(simulate_history({.slowdown = 0.05, .steps = 10}, 200).caught, 0.95);
}

}  // namespace
}  // namespace kerf::test
