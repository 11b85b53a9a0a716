#include "harness/bench/sampler.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <kerf/check.hpp>
#include <random>

#include "harness/bench/overrun_watch.hpp"

namespace kerf {
namespace {

/// Invocation `i` takes `time_ns(i)` on a clock that nothing else moves but `overhead_ns`.
struct Fake {
  std::function<double(int)> time_ns;
  double overhead_ns = 0;
  int invocations = 0;
  double now_ns = 0;

  Subject subject() {
    return {[this] {
              const double taken = time_ns(invocations++);
              now_ns += taken + overhead_ns;
              return taken;
            },
            [this] { return now_ns * 1e-9; }};
  }
};

TEST(WarmUp, OutlastsAClockRamp) {
  Fake fake{[](int i) { return 1e5 * std::max(1.0, 2 - i / 200.0); }};
  warm_up(fake.subject(), 1);
  EXPECT_GE(fake.invocations, 200);
  EXPECT_LT(fake.invocations, 300);
}

TEST(WarmUp, ASlowFirstInvocationDoesNotUseUpItsTime) {
  Fake fake{[](int i) { return i == 0 ? 5e9 : 1e5; }};
  warm_up(fake.subject(), 0.1);
  EXPECT_GE(fake.invocations, 40);
}

TEST(WarmUp, EndsWhenItsTimeIsUpThoughTimesKeepChanging) {
  Fake fake{[](int i) { return 1e5 * std::pow(1.01, i); }};
  warm_up(fake.subject(), 0.05);
  EXPECT_LT(fake.now_ns, 0.052e9);
}

TEST(Sample, StopsEarlyWhenTheIntervalIsTight) {
  Fake fake{[](int i) { return 1e5 + i % 3; }};
  const auto timing = sample(fake.subject(), 10);
  EXPECT_EQ(timing.median, 1e5 + 1);
  EXPECT_LE(timing.samples, 101);
}

TEST(Sample, CountsTheTimeBetweenInvocationsAgainstItsBudget) {
  Fake fake{[](int i) { return 1000.0 + 100 * i; }, 1e7};
  EXPECT_EQ(sample(fake.subject(), 0.2).samples, 20);
}

TEST(Sample, TakesThreeSamplesOfACaseSlowerThanItsBudget) {
  Fake fake{[](int i) { return 1e9 * (i + 1); }};
  const auto timing = sample(fake.subject(), 0.2);
  EXPECT_EQ(timing.samples, 3);
  EXPECT_EQ(timing.low, 1e9);
  EXPECT_EQ(timing.median, 2e9);
  EXPECT_EQ(timing.high, 3e9);
}

TEST(Summarize, TheIntervalHoldsTheTrueMedianOfSkewedNoise) {
  std::mt19937 random(1);
  std::lognormal_distribution<double> noise(0, 0.5);
  for (const int count : {6, 10, 25, 200}) {
    int held = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      std::vector<double> samples(count);
      for (double& value : samples) value = noise(random);
      const auto timing = summarize(samples);
      held += timing.low <= 1 && 1 <= timing.high ? 1 : 0;
    }
    EXPECT_GE(held, 1880) << count;
    EXPECT_LE(held, 1990) << count;
  }
}

bool unjoined_after(const std::vector<double>& overruns_us, double invocation_us = 5) {
  OverrunWatch watch;
  for (const double overrun : overruns_us) {
    if (watch.wants_more()) watch.add(overrun * 1e-6, invocation_us * 1e-6);
  }
  return watch.unjoined();
}

TEST(OverrunWatch, TellsWorkOnAnotherStreamFromAnInterruptedHost) {
  EXPECT_TRUE(unjoined_after({900, 800}));
  EXPECT_TRUE(unjoined_after({6, 7, 0, 6, 5, 8, 6, 7, 6}));
  EXPECT_FALSE(unjoined_after({6, 7, 0, 6, 5, 8, 6, 7, 6}, 2000));
  EXPECT_FALSE(unjoined_after({900, 1, 0, 700, 1, 5, 0, 1, 0, 900, 900}));
}

TEST(MaxError, ANaNOrAnotherLengthIsNeverSmall) {
  const std::vector<double> expected{1, 2, 3};
  EXPECT_EQ(max_error(std::vector<float>{1, 2.5, 3}, expected), 0.5);
  EXPECT_TRUE(std::isnan(max_error(std::vector<float>{NAN, 2, 9}, expected)));
  EXPECT_TRUE(std::isnan(max_error(std::vector<float>{1, 2}, expected)));
}

}  // namespace
}  // namespace kerf
