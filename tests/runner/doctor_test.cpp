#include "harness/runner/doctor.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace kerf {
namespace {

Trial healthy() {
  return {.ready = {.machine = {.gpu = Gpu{.name = "H100", .max_sm_clock_mhz = 1980},
                                .driver = "580.1",
                                .cuda = "13.0"}},
          .result = CaseResult{.conditions = Conditions{.min_sm_clock_mhz = 1980, .shared = false},
                               .kernels = {{KernelSummary{.occupancy = {.achieved = 0.5}}}}},
          .cupti = "13.0.1"};
}

/// "topic: found" for each checkup that is not ok.
std::vector<std::string> complaints(const Trial& trial) {
  std::vector<std::string> lines;
  for (const auto& checkup : judge(trial)) {
    if (checkup.fitness != Fitness::ok) lines.push_back(checkup.topic + ": " + checkup.found);
  }
  return lines;
}

using Lines = std::vector<std::string>;

TEST(Doctor, AHealthyMachinePassesEveryCheck) {
  EXPECT_EQ(judge(healthy()).size(), 7U);
  EXPECT_EQ(complaints(healthy()), Lines{});
}

TEST(Doctor, ALaptopIsLimitedAndNotBroken) {
  const Trial laptop{.ready = {.no_gpu = "CPU-only"}};
  EXPECT_EQ(std::ranges::count(judge(laptop), Fitness::limited, &Checkup::fitness), 2);
  EXPECT_EQ(judge(laptop).size(), 2U);
}

TEST(Doctor, ADriverThatIsTooOldEndsTheChecks) {
  const Trial trial{.ready = {.machine = {.driver = "535.1", .cuda = "13.0"}, .no_gpu = "too old"}};
  EXPECT_EQ(complaints(trial), Lines{"GPU: too old"});
  EXPECT_EQ(judge(trial).back().fitness, Fitness::broken);
}

TEST(Doctor, DeniedCountersANeighbourAndThrottlingAreEachNamed) {
  auto trial = healthy();
  trial.result->kernels->front().occupancy.achieved.reset();
  trial.counter_problems = {"denied"};
  trial.result->conditions = {.min_sm_clock_mhz = 1200, .throttling = {"thermal"}, .shared = true};
  const auto lines = complaints(trial);
  ASSERT_EQ(lines.size(), 3U);
  EXPECT_EQ(lines[0], "counters: denied");
  EXPECT_TRUE(lines[1].starts_with("other users: another process"));
  EXPECT_EQ(lines[2], "throttling: thermal; 1200 of 1980 MHz under load");
}

}  // namespace
}  // namespace kerf
