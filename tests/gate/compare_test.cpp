#include <gtest/gtest.h>

#include "reports/error.hpp"
#include "tests/gate/simulation.hpp"

namespace kerf::test {
namespace {

CaseResult steady(const std::string& id, double ns) {
  return timed(id, {ns, ns * 1.001, ns * 0.999, ns, ns});
}

CaseResult skipped(SkipCause cause) {
  return {.id = "a", .status = Status::skipped, .reason = "why", .skip_cause = cause};
}

/// The case "a", beside one that passes.
ComparedCase judged(const CaseResult& base, const CaseResult& next, const Policy& policy = {}) {
  return compare(side_of({base, steady("b", 5)}), side_of({next, steady("b", 5)}), {policy})
      .cases.front();
}

std::vector<std::string> reasons(const CaseResult& base, const CaseResult& next) {
  std::vector<std::string> lines;
  for (const Change& change : judged(base, next).changes) lines.push_back(change.text);
  return lines;
}

using Lines = std::vector<std::string>;

TEST(Verdict, FollowsTheThreshold) {
  EXPECT_EQ(judged(steady("a", 100), steady("a", 100.9)).verdict, Verdict::same);
  EXPECT_EQ(judged(steady("a", 100), steady("a", 102)).verdict, Verdict::slower);
  EXPECT_EQ(judged(steady("a", 100), steady("a", 98)).verdict, Verdict::faster);
  EXPECT_EQ(judged(steady("a", 100), steady("a", 115), {.threshold = 0.2}).verdict, Verdict::same);
}

TEST(Verdict, OneProcessPassesItsEqualAndFailsADoubling) {
  EXPECT_EQ(judged(timed("a", {100}), timed("a", {100})).verdict, Verdict::same);
  EXPECT_EQ(judged(timed("a", {100}), timed("a", {108})).verdict, Verdict::inconclusive);
  EXPECT_EQ(judged(timed("a", {100}), timed("a", {200})).verdict, Verdict::slower);
}

TEST(Verdict, ALoneProcessWithScatteredSamplesRaisesNoAlarm) {
  CaseResult next = timed("a", {130});
  next.time_ns->samples = 3;
  next.time_ns->noise = 0.3;
  EXPECT_EQ(judged(timed("a", {100}), next).verdict, Verdict::inconclusive);
}

TEST(Verdict, OneStrayProcessHidesNothing) {
  const ComparedCase compared = judged(timed("a", {100, 100.1, 99.9, 100, 150}), steady("a", 105));
  EXPECT_EQ(compared.verdict, Verdict::slower);
  EXPECT_EQ(compared.base_time->outliers, 1);
}

TEST(Verdict, StraysThatKeepComingAreNotIgnored) {
  std::vector<double> times(20, 100);
  const CaseResult base = timed("a", times);
  std::fill_n(times.begin(), 4, 1000);
  EXPECT_EQ(judged(base, timed("a", times)).verdict, Verdict::inconclusive);
}

TEST(Verdict, NoPolicyPassesANoisyDoubling) {
  EXPECT_TRUE(
      judged(steady("a", 1), timed("a", {2, 2, 2, 3, 3}), {.inconclusive_blocks = false}).blocks);
}

TEST(Verdict, ACaseWithTwoSpeedsIsNotCalledSlower) {
  EXPECT_NE(judged(timed("a", {100, 100, 100, 100, 120}), steady("a", 120)).verdict,
            Verdict::slower);
}

TEST(Verdict, ASharedGpuDecidesNothing) {
  CaseResult next = steady("a", 200);
  next.conditions = Conditions{.shared = true};
  EXPECT_EQ(judged(steady("a", 100), next).verdict, Verdict::inconclusive);
  EXPECT_TRUE(judged(steady("a", 100), next).blocks);
  EXPECT_FALSE(judged(steady("a", 100), next, {.inconclusive_blocks = false}).blocks);
}

TEST(Verdict, AWrongAnswerOrNoTimeFails) {
  CaseResult wrong = steady("a", 50);
  wrong.check = CheckResult{.passed = false};
  for (const CaseResult& next :
       {wrong, timed("a", {0}), timed("a", {5, 0, 5}), CaseResult{.id = "a"}}) {
    EXPECT_EQ(judged(steady("a", 100), next).verdict, Verdict::failed);
    EXPECT_EQ(judged(next, steady("a", 100)).verdict, Verdict::added);
  }
}

TEST(Verdict, OnlyTheBenchmarksOwnSkipOnBothSidesIsIgnored) {
  EXPECT_EQ(judged(skipped(SkipCause::benchmark), skipped(SkipCause::benchmark)).verdict,
            Verdict::skipped);
  EXPECT_TRUE(judged(steady("a", 1), skipped(SkipCause::benchmark)).blocks);
  EXPECT_TRUE(judged(skipped(SkipCause::no_gpu), skipped(SkipCause::no_gpu)).blocks);
  EXPECT_TRUE(judged(skipped(SkipCause::no_gpu), steady("a", 1)).blocks);
  const Side nothing = side_of({skipped(SkipCause::benchmark)});
  EXPECT_THROW(compare(nothing, nothing, {}), InputError);
}

TEST(Verdict, AnAcceptedSlowdownPassesUpToItsSize) {
  const Policy policy{.accepted = {{"a", 0.2}}};
  EXPECT_EQ(judged(steady("a", 100), steady("a", 120), policy).verdict, Verdict::slower);
  EXPECT_FALSE(judged(steady("a", 100), steady("a", 120), policy).blocks);
  EXPECT_TRUE(judged(steady("a", 100), steady("a", 124), policy).blocks);
  EXPECT_TRUE(
      judged(steady("a", 100), steady("a", 120), {.accepted = {{"a", 0.2, "", "abc"}}}).blocks);
}

TEST(Compare, AFilteredRunMissesOnlyWhatItAskedFor) {
  const Side base = side_of({steady("x/1", 1), steady("x/2", 1), steady("y/1", 1)});
  Side next = side_of({steady("x/1", 1)});
  next.files[0].report.filter = "^x";
  const Comparison comparison = compare(base, next, {});
  ASSERT_EQ(comparison.cases.size(), 2U);
  EXPECT_EQ(comparison.cases[1].id, "x/2");
  EXPECT_EQ(comparison.verdict, Verdict::missing);
}

TEST(Compare, RefusesOtherValuesButNotANewParameter) {
  CaseResult base = steady("a", 1);
  base.params = {{"n", {std::int64_t{4}}}};
  CaseResult next = base;
  next.params["m"] = {1.5};
  EXPECT_EQ(judged(base, next).verdict, Verdict::same);
  next.params["n"] = {std::int64_t{8}};
  EXPECT_THROW(judged(base, next), InputError);
}

TEST(Compare, ACpusTimeCannotPassForAGpus) {
  CaseResult base = steady("a", 1);
  base.variant = "tuned";
  CaseResult next = base;
  next.processor = Processor::cpu;
  EXPECT_THROW(judged(base, next), InputError);
}

TEST(Compare, OtherCpusDecideNothingForCpuCases) {
  Side base = side_of({steady("gpu", 1), steady("cpu", 1)});
  base.files[0].report.cases[1].processor = Processor::cpu;
  base.files[0].report.machine = {.driver = "570", .cpu = "one"};
  Side next = base;
  next.files[0].report.machine = {.driver = "580", .cpu = "two"};
  const Comparison comparison = compare(base, next, {});
  EXPECT_EQ(comparison.cases[0].verdict, Verdict::same);
  EXPECT_EQ(comparison.cases[1].verdict, Verdict::inconclusive);
  EXPECT_EQ(comparison.changes[0].text, "driver: 570 -> 580");
}

TEST(Compare, AMergedReportBesideItsShardAddsNoProcesses) {
  Side twice = side_of({steady("a", 1)});
  twice.files.push_back(twice.files[0]);
  EXPECT_EQ(compare(twice, twice, {}).cases[0].new_time->process_medians.size(), 5U);
}

TEST(Compare, ACutReportBesideItsResumedCopyAddsNoProcesses) {
  Side both = side_of({timed("a", {1, 2})});
  both.files.push_back(side_of({timed("a", {1, 2, 3})}).files[0]);
  EXPECT_EQ(compare(both, both, {}).cases[0].new_time->process_medians.size(), 3U);
}

TEST(Compare, OneShardIsASubsetButAFolderOfShardsIsTheWhole) {
  const Side base = side_of({steady("a", 1), steady("b", 1)});
  Side next = side_of({steady("a", 1)});
  next.files[0].report.shard = Shard{0, 2, {"a", "b"}};
  EXPECT_EQ(compare(base, next, {}).verdict, Verdict::same);
  next.is_folder = true;
  EXPECT_EQ(compare(base, next, {}).verdict, Verdict::missing);
}

TEST(Compare, AFileWithNoGpuJoinsTheOnlyModel) {
  Side base = side_of({steady("cpu", 1)});
  base.files.push_back(side_of({steady("gpu", 1)}).files[0]);
  Side next = side_of({steady("cpu", 1), steady("gpu", 1)});
  base.files[1].report.machine.gpu = next.files[0].report.machine.gpu = Gpu{"H100"};
  EXPECT_EQ(compare(base, next, {}).cases.size(), 2U);
}

class Reasons : public testing::Test {
 protected:
  Reasons() {
    base_.kernels = {
        {{.name = "flux", .count = 1, .time_ns = 60'000, .registers = 64, .local_bytes = 0},
         {.name = "sum", .count = 1, .time_ns = 40'000}}};
    base_.timeline = Timeline{};
    next_.kernels = base_.kernels;
    next_.timeline = base_.timeline;
  }

  CaseResult base_ = steady("a", 100'000);
  CaseResult next_ = steady("a", 120'000);
};

TEST_F(Reasons, NameASpillBeforeItsKernelsTime) {
  (*next_.kernels)[0].time_ns = 79'800;
  (*next_.kernels)[0].local_bytes = 96;
  (*next_.kernels)[1].time_ns = 40'200;
  EXPECT_EQ(reasons(base_, next_),
            (Lines{"local memory (spills) per thread of kernel flux: 0 B -> 96 B",
                   "time of kernel flux: 60.0 us -> 79.8 us"}));
}

TEST_F(Reasons, NameAnExtraCopy) {
  next_.timeline->transfers.d2h = {.count = 1, .bytes = 1'000'000, .time_ns = 20'000};
  EXPECT_EQ(reasons(base_, next_), Lines{"device-to-host copies: none -> 1 (1.00 MB in 20.0 us)"});
}

TEST_F(Reasons, NameASynchronisationBeforeTheLaunchThatItExposes) {
  base_.timeline->wait_count = 1;
  next_.timeline->wait_count = 2;
  next_.timeline->idle_ns = 22'000;
  next_.timeline->idle_by_cause = {{"launch", 21'500}, {"synchronization", 500}};
  EXPECT_EQ(reasons(base_, next_),
            (Lines{"synchronisations: 1 -> 2", "idle time from launch: 0 ns -> 21.5 us"}));
}

TEST_F(Reasons, BlameNoIdleTimeForWhatAKernelExplains) {
  (*next_.kernels)[1].time_ns = 60'000;
  next_.timeline->busy_ns = 20'000;
  next_.timeline->idle_by_cause = {{"launch", 5'000}};
  EXPECT_EQ(reasons(base_, next_), Lines{"time of kernel sum: 40.0 us -> 60.0 us"});
}

TEST_F(Reasons, NameMoreIterationsBeforeTheLaunchesThatFollow) {
  base_.outputs["iterations"] = {{10}};
  next_.outputs["iterations"] = {{12}};
  (*next_.kernels)[0].count = 2;
  (*next_.kernels)[0].time_ns = 80'000;
  EXPECT_EQ(reasons(base_, next_).front(), "solver iterations: 10 -> 12");
}

TEST_F(Reasons, NameANewKernelAndLowerClocks) {
  next_.kernels->push_back({.name = "pack", .count = 2, .time_ns = 2'000});
  base_.conditions = Conditions{.min_sm_clock_mhz = 1980};
  next_.conditions = Conditions{.min_sm_clock_mhz = 1700};
  EXPECT_EQ(reasons(base_, next_), (Lines{"lowest SM clock: 1980 MHz -> 1700 MHz",
                                          "kernel pack is new: 2.00 us in 2 launches"}));
}

}  // namespace
}  // namespace kerf::test
