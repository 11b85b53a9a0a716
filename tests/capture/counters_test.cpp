#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "harness/capture/counters/launch_quota.hpp"
#include "harness/capture/counters/metrics.hpp"
#include "harness/capture/cupti_library.hpp"
#include "harness/profile/permission.hpp"
#include "tests/support/paths.hpp"

namespace kerf::capture {
namespace {

/// Each metric whose name holds one of the words gets that word's value, and the rest get 0.
CountedLaunch counted(MetricSet set, const std::map<std::string, double>& value_of_word) {
  std::vector<double> values;
  for (const std::string_view name : metric_names(set)) {
    values.push_back(0);
    for (const auto& [word, value] : value_of_word) {
      if (name.find(word) != name.npos) values.back() = value;
    }
  }
  CountedLaunch launch;
  fill_counters(launch, values);
  return launch;
}

TEST(Metrics, AFusedMultiplyAddIsTwoFlopsAndASectorIs32Bytes) {
  const auto launch = counted(MetricSet::all, {{"fadd", 1},
                                               {"fmul", 10},
                                               {"ffma", 100},
                                               {"dfma", 4},
                                               {"local_op", 5},
                                               {"global_op_st", 2},
                                               {"warps_active", 75}});
  EXPECT_EQ(launch.counters.fp32_flops, 211);
  EXPECT_EQ(launch.counters.fp64_flops, 8);
  EXPECT_EQ(launch.counters.local_memory_bytes, 320);
  EXPECT_EQ(launch.counters.global_memory_bytes, 64);
  EXPECT_EQ(launch.achieved_occupancy, 0.75);
}

TEST(Metrics, WhatWasNotCountedIsNotZero) {
  const auto launch = counted(MetricSet::one_pass, {{"bytes_read", NAN}, {"bytes_write", 7}});
  EXPECT_EQ(launch.counters.dram_read_bytes, std::nullopt);
  EXPECT_EQ(launch.counters.dram_write_bytes, 7);
  EXPECT_EQ(launch.counters.fp32_flops, std::nullopt);
  EXPECT_EQ(launch.counters.global_memory_bytes, std::nullopt);
}

TEST(LaunchQuota, TakesTheFirstOfEachMatchingKernelInEachRound) {
  LaunchQuota quota("axpy<(float|int)>", 2);
  const char* const single = "_Z4axpyIfEvPKT_PS0_";
  EXPECT_FALSE(quota.take("_Z4axpyIdEvPKT_PS0_", 1));
  EXPECT_TRUE(quota.take(single, 1));
  EXPECT_TRUE(quota.take(single, 1));
  EXPECT_FALSE(quota.take(single, 1));
  EXPECT_TRUE(quota.take(single, 2));
}

TEST(LaunchQuota, KnowsCollectives) {
  EXPECT_TRUE(is_collective("_Z40ncclDevKernel_AllReduce_Sum_f32_RING_LLP11ncclDevComm"));
  EXPECT_TRUE(is_collective("_Z23mscclKernel_Sum_half_LLP11DevComm"));
  EXPECT_FALSE(is_collective("_ZN3cub18DeviceReduceKernelEv"));
}

TEST(Permission, CountersAreForbiddenOnlyWhereTheDriverSaysSo) {
  const test::Scratch proc;
  std::filesystem::create_directories(proc.path() / "driver/nvidia");
  std::filesystem::create_directories(proc.path() / "self");
  const auto forbidden = [&](const std::string& parameters, const std::string& capabilities) {
    std::ignore = proc.file("driver/nvidia/params", parameters);
    std::ignore = proc.file("self/status", "Name:\tkerf\nCapEff:\t" + capabilities + "\n");
    return counters_are_forbidden(proc.path());
  };
  EXPECT_TRUE(forbidden("RmProfilingAdminOnly: 1\n", "00000000a80425fb"));
  EXPECT_FALSE(forbidden("RmProfilingAdminOnly: 1\n", "0000000000200000"));
  EXPECT_FALSE(forbidden("RmProfilingAdminOnly: 0\n", "0000000000000000"));
  EXPECT_FALSE(forbidden("", "0000000000000000"));
}

TEST(Cupti, ARefusalIsOneLineWithItsRemedy) {
  const auto refusal = [](CUptiResult result) -> std::string {
    try {
      cupti().check(result, "read hardware counters");
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return {};
  };
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "NVreg_RestrictProfilingToAdminUsers=0",
                      refusal(CUPTI_ERROR_INSUFFICIENT_PRIVILEGES));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "another profiler",
                      refusal(CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "CUPTI_ERROR_OUT_OF_MEMORY",
                      refusal(CUPTI_ERROR_OUT_OF_MEMORY));
  EXPECT_EQ(refusal(CUPTI_SUCCESS), "");
}

}  // namespace
}  // namespace kerf::capture
