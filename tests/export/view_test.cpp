#include "harness/export/view.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "harness/export/tracks.hpp"
#include "reports/error.hpp"

namespace kerf {
namespace {

/// Ten launches, and their ten kernels with nine gaps between them.
Trace ten_kernels(std::int64_t start_ns) {
  Trace trace;
  trace.processes.emplace_back();
  for (std::uint32_t i = 1; i <= 10; ++i, start_ns += 100) {
    trace.calls.push_back({start_ns, start_ns + 10, i, trace.names->intern("cudaLaunchKernel")});
    trace.ops.push_back({.start_ns = start_ns + 20, .end_ns = start_ns + 90, .correlation = i});
  }
  return trace;
}

TEST(Lanes, AreAsFewAsTheDeepestOverlapAndLoseNothing) {
  std::mt19937 random(1);
  for (int round = 0; round < 50; ++round) {
    std::vector<Slice> slices(200);
    std::vector<std::size_t> depth(1100);
    for (auto& slice : slices) {
      slice.start_ns = random() % 1000;
      slice.end_ns = slice.start_ns + 1 + random() % 50;
      for (auto t = slice.start_ns; t < slice.end_ns; ++t) ++depth[t];
    }
    std::ranges::sort(slices, {}, &Slice::start_ns);
    const auto lanes = split_into_lanes(slices, false);
    EXPECT_EQ(lanes.size(), std::ranges::max(depth));
    std::size_t count = 0;
    for (const auto& lane : lanes) {
      count += lane.size();
      for (std::size_t i = 1; i < lane.size(); ++i) ASSERT_LE(lane[i - 1].end_ns, lane[i].start_ns);
    }
    EXPECT_EQ(count, slices.size());
  }
}

TEST(TimelineView, RanksLineUpAndSeparateRunsEachStartAtZero) {
  const auto view =
      timeline_view(std::array{ten_kernels(5000), ten_kernels(5300), ten_kernels(90000)});
  ASSERT_EQ(view.timelines.size(), 3);
  EXPECT_EQ(view.timelines[0].start_ns, 20);
  EXPECT_EQ(view.timelines[1].start_ns, 320);
  EXPECT_EQ(view.timelines[2].start_ns, 20);
  EXPECT_EQ(view.notes.size(), 1);
}

TEST(TimelineView, PastItsLimitItDropsTheHostsRowsAndThenRefuses) {
  const std::array traces = {ten_kernels(5000)};
  EXPECT_EQ(timeline_view(traces, {}, {.spans = 29}).groups.at(1).rows.size(), 1);
  const auto view = timeline_view(traces, {}, {.spans = 28});
  EXPECT_EQ(view.groups.at(0).rows.size(), 2);
  EXPECT_TRUE(view.groups.at(1).rows.empty());
  EXPECT_TRUE(view.notes.at(0).starts_with("1 of 3 rows"));
  EXPECT_THROW(timeline_view(traces, {}, {.spans = 18}), InputError);
}

}  // namespace
}  // namespace kerf
