#include "harness/analysis/case_profile.hpp"

#include "tests/analysis/made_trace.hpp"

namespace kerf::test {
namespace {

/// The case "w/v" with eight invocations of two launches. One invocation is disturbed.
MadeTrace suite_pass() {
  MadeTrace made;
  made.trace.allocations = {
      {MadeTrace::ns(-9000), 7777}, {MadeTrace::ns(-500), 100}, {MadeTrace::ns(-400), -60}};
  made.range("w/v", -1000, 9000);
  made.kernel("set_up", -300, -200);
  const std::uint32_t spills = made.shape({.local_bytes = 64});
  for (int i = 0; i < 8; ++i) {
    const int t = i * 1000;
    const int late = i == 3 ? 300 : 0;
    made.range("measured", t, t + 450 + late);
    made.kernel("k", t + 20, t + 120).launch = spills;
    made.range("write", t + 120, t + 317);
    GpuOp& second = made.kernel("k", t + 320, t + 420 + late);
    second.launch = spills;
    second.end_ns += i % 2 == 0 ? 32 : 0;
    made.sync(t + 321, t + 449 + late);
    made.range("reset", t + 800, t + 900);
    made.kernel("clear", t + 810, t + 820);
  }
  return made;
}

TEST(CaseProfile, DescribesOneTypicalInvocation) {
  const MadeTrace made = suite_pass();
  CaseResult result{.id = "w/v"};
  ASSERT_TRUE(SuiteTrace(made.trace).add_profile(result));
  ASSERT_EQ(result.kernels->size(), 1);
  EXPECT_EQ(result.kernels->front().count, 2);
  EXPECT_EQ(result.kernels->front().time_ns, 200'024);
  EXPECT_EQ(result.timeline->span_ns, 420 * kUs + 32);
  EXPECT_EQ(result.timeline->wait_count, 1);
  EXPECT_EQ(result.peak_device_bytes, 100);
  ASSERT_EQ(result.ranges->size(), 1);
  EXPECT_EQ(result.ranges->front().path, "write");
  EXPECT_EQ(lines(*result.findings), (Lines{"host_work at write: 197 us", "local_memory at k"}));

  CaseResult absent{.id = "w"};
  EXPECT_FALSE(SuiteTrace(made.trace).add_profile(absent));
  EXPECT_FALSE(absent.kernels);
}

TEST(CaseProfile, DoesNotBlameTheProgramForWhatTracingAdded) {
  MadeTrace made;
  made.range("w/v", -10, 600);
  made.range("measured", -3, 503);
  for (int t = 0; t <= 500; t += 5) made.kernel("tiny", t, t + 1);
  const auto findings = [&](double untraced_us) {
    CaseResult result{.id = "w/v", .time_ns = Timing{untraced_us * kUs}};
    SuiteTrace(made.trace).add_profile(result);
    return lines(*result.findings);
  };
  EXPECT_EQ(findings(506), Lines{"launch_bound at tiny: 400 us"});
  EXPECT_EQ(findings(406), Lines{"launch_bound at tiny: 300 us"});
  EXPECT_EQ(findings(102), Lines{});
}

TEST(CaseProfile, ARoundTripNeverSavesMoreThanTheUntracedRunHas) {
  MadeTrace made;
  made.range("w/v", -10, 2000);
  made.range("measured", -3, 1010);
  for (int t = 0; t < 1000; t += 100) {
    made.kernel("a", t, t + 10);
    made.copy(Direction::d2h, 9000, t + 40, t + 45);
    made.copy(Direction::h2d, 9000, t + 70, t + 75);
  }
  made.kernel("a", 1000, 1010);
  CaseResult result{.id = "w/v", .time_ns = Timing{600 * kUs}};
  SuiteTrace(made.trace).add_profile(result);
  // All but the kernels' 110 us and the first launch.
  EXPECT_EQ(lines(*result.findings).at(0), "round_trip at d2h copy, then h2d copy: 488 us");
}

TEST(CaseProfile, CountersPutASavingOnAKernelsFinding) {
  const MadeTrace made = suite_pass();
  CaseResult result{.id = "w/v"};
  SuiteTrace(made.trace).add_profile(result);
  MadeTrace pass;
  pass.range("w/v", 0, 1000);
  pass.counted("k", 10, 100, {}, {.local_memory_bytes = 9e9});
  pass.range("measured", 100, 500);
  pass.counted("k", 110, 100, {}, {.local_memory_bytes = 2.5e7});
  ASSERT_TRUE(
      SuiteTrace(pass.trace).add_counters(result, {.ceilings = Ceilings{.l2_bytes_per_s = 1e12}}));
  EXPECT_EQ(result.kernels->front().occupancy.achieved, 0.5);
  EXPECT_EQ(lines(*result.findings),
            (Lines{"host_work at write: 197 us", "local_memory at k: 50 us"}));
}

TEST(CaseProfile, AKernelsFindingKeepsItsIntervalsBehindAnotherOfThatPlace) {
  const MadeTrace made = suite_pass();
  CaseResult result{.id = "w/v"};
  SuiteTrace(made.trace).add_profile(result);
  result.findings->front().where = "k";
  const std::size_t intervals = result.findings->back().intervals.size();
  ASSERT_GT(intervals, 0);
  MadeTrace pass;
  pass.range("w/v", 0, 1000);
  pass.range("measured", 100, 500);
  pass.counted("k", 110, 100, {}, {.local_memory_bytes = 2.5e7});
  ASSERT_TRUE(
      SuiteTrace(pass.trace).add_counters(result, {.ceilings = Ceilings{.l2_bytes_per_s = 1e12}}));
  EXPECT_EQ(result.findings->back().id, "local_memory");
  EXPECT_EQ(result.findings->back().intervals.size(), intervals);
}

TEST(CaseProfile, AProgramCanBeLimitedToARange) {
  const MadeTrace made = suite_pass();
  CaseResult result;
  ASSERT_TRUE(add_program_profile(result, {&made.trace, 1}, {.range = "reset"}));
  EXPECT_EQ(result.timeline->kernel_count, 8);
  EXPECT_EQ(result.timeline->span_ns, 800 * kUs);
  EXPECT_EQ(range_duration_ns({&made.trace, 1}, "measured/write"), 8 * 197 * kUs);
  EXPECT_EQ(range_duration_ns({&made.trace, 1}, "absent"), std::nullopt);
}

}  // namespace
}  // namespace kerf::test
