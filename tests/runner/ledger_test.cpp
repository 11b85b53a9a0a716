#include "harness/runner/ledger.hpp"

#include <gtest/gtest.h>

namespace kerf {
namespace {

Timing process(double median_ns) {
  return {.median = median_ns,
          .low = median_ns,
          .high = median_ns,
          .samples = 10,
          .process_medians = {median_ns}};
}

/// One case on a GPU with 50 MB of L2, which does 1 flop, and moves 1 byte or from L2 4, each ns.
Ledger one_case(const std::string& cache = "hot") {
  return {
      {.machine = {.gpu = Gpu{.l2_bytes = 50'000'000}},
       .ceilings =
           Ceilings{.fp64_flops_per_s = 1e9, .memory_bytes_per_s = 1e9, .l2_bytes_per_s = 4e9}},
      {{.planned = {
            .id = "a", .variant = "plain", .precision = "fp64", .params = {{"cache", {cache}}}}}}};
}

Throughput throughput_of(Ledger ledger, double bytes) {
  ledger.record(
      {.id = "a", .time_ns = process(2 * bytes), .work = {{.flops = bytes / 2, .bytes = bytes}}});
  ledger.update_shares();
  return *ledger["a"].throughput;
}

TEST(Ledger, TheTimeIsTheMedianOverProcesses) {
  auto ledger = one_case();
  for (const double time_ns : {100, 130, 101})
    ledger.record({.id = "a", .time_ns = process(time_ns)});
  const auto& timing = *ledger["a"].time_ns;
  EXPECT_EQ(timing.median, 101);
  EXPECT_EQ(timing.samples, 30);
  EXPECT_EQ(timing.process_medians, (std::vector<double>{100, 130, 101}));
  EXPECT_LT(timing.low, 100);
}

TEST(Ledger, AWrongAnswerFailsTheCaseButItIsStillTimed) {
  auto ledger = one_case();
  ledger.record({.id = "a", .check = CheckResult{.error = 2, .tolerance = 1}});
  EXPECT_TRUE(ledger.sound("a"));
  ledger.record({.id = "a", .time_ns = process(5)});
  EXPECT_EQ(ledger["a"].status, Status::failed);
  EXPECT_EQ(ledger["a"].time_ns->median, 5);
}

TEST(Ledger, ZeroTimeFailsTheCase) {
  auto ledger = one_case();
  ledger.record({.id = "a", .time_ns = process(0)});
  EXPECT_EQ(ledger["a"].reason, "it took no time");
  EXPECT_FALSE(ledger["a"].time_ns);
}

TEST(Ledger, DataThatFitsInL2IsHeldToTheL2Ceiling) {
  EXPECT_DOUBLE_EQ(*throughput_of(one_case(), 1e9).flops_share, 0.25);
  EXPECT_DOUBLE_EQ(*throughput_of(one_case(), 1e9).memory_share, 0.5);
  EXPECT_DOUBLE_EQ(*throughput_of(one_case(), 1e6).memory_share, 0.125);
  EXPECT_DOUBLE_EQ(*throughput_of(one_case("cold"), 1e6).memory_share, 0.5);
}

}  // namespace
}  // namespace kerf
