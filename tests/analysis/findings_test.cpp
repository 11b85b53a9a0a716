#include "tests/analysis/made_trace.hpp"

namespace kerf::test {
namespace {

/// A trace of `count` steps of `period` us. `step` is given each one's start.
template <class Step>
MadeTrace loop(int count, int period, const Step& step) {
  MadeTrace made;
  for (int i = 0; i < count; ++i) step(made, i * period);
  return made;
}

Lines found(const MadeTrace& made, const DiagnoseOptions& options = {}) {
  return lines(made.diagnose(options).findings);
}

TEST(HostWork, IsTheIdleTimeInARangeAndNotItsLength) {
  const auto made = loop(11, 1000, [](MadeTrace& m, int t) {
    m.kernel("a", t, t + 600);
    m.range("write", t + 10, t + 990);
  });
  EXPECT_EQ(found(made), Lines{"host_work at write: 3900 us"});
}

TEST(HostWork, ThatTheGpuHidesOrTheProfilerDoesIsNoFinding) {
  auto made = loop(10, 1000, [](MadeTrace& m, int t) {
    m.kernel("a", t, t + 1000, t - 10);
    m.range("write", t, t + 980);
  });
  made.trace.overheads = {{MadeTrace::ns(10000), MadeTrace::ns(15000)}};
  made.kernel("a", 15003, 16000);
  EXPECT_EQ(found(made), Lines{});
}

TEST(HostWork, WithNoRangesIsNamedByItsNeighbours) {
  const auto made = loop(11, 1000, [](MadeTrace& m, int t) {
    m.kernel("flux", t, t + 100);
    m.kernel("update", t + 100, t + 197, t);
  });
  EXPECT_EQ(found(made), Lines{"host_work at between update and flux: 8000 us"});
}

TEST(HostWork, IsNamedByTheFunctionThatSamplesFound) {
  const auto made = loop(11, 1000, [](MadeTrace& m, int t) {
    m.kernel("a", t, t + 197);
    m.samples(HostState::file_io, "nc_put_vara_float", "write_frame", t + 200, t + 990);
  });
  const Diagnosis diagnosis = made.diagnose();
  ASSERT_EQ(lines(diagnosis.findings), Lines{"host_work at nc_put_vara_float: 8000 us"});
  EXPECT_NE(diagnosis.findings[0].summary.find("called by write_frame"), std::string::npos);
  EXPECT_EQ(diagnosis.timelines[0].idle_by_cause.at("file_io"), 8000 * kUs);
}

TEST(HostWork, IsNeverBlamedOnASampleFromAWait) {
  const auto made = loop(11, 1000, [](MadeTrace& m, int t) {
    m.kernel("a", t, t + 197);
    m.samples(HostState::computing, "think", "main", t + 200, t + 700);
    m.samples(HostState::computing, "cuCtxSynchronize", "main", t + 700, t + 990);
  });
  EXPECT_EQ(found(made), Lines{"host_work at think: 8000 us"});
}

TEST(HostWork, InGapsBrieferThanTheSamplingPeriodStillGetsItsFunction) {
  auto made = loop(101, 130, [](MadeTrace& m, int t) { m.kernel("a", t, t + 67); });
  made.samples(HostState::computing, "boundary", "main", 0, 13000);
  EXPECT_EQ(found(made), Lines{"host_work at boundary: 6000 us"});
}

TEST(HostWork, InManySmallRangesAddsUpInTheirParent) {
  const auto made = loop(2, 10000, [](MadeTrace& m, int t) {
    m.kernel("a", t, t + 7000);
    m.range("output", t + 7000, t + 9600);
    for (int field = 0; field < 26; ++field) {
      m.range(std::string(1, 'a' + field), t + 7000 + field * 100, t + 7100 + field * 100);
    }
  });
  EXPECT_EQ(found(made), Lines{"host_work at output: 2600 us"});
}

TEST(HostWork, InARangeOfItsOwnIsFoundInShortGapsToo) {
  const auto made = loop(101, 60, [](MadeTrace& m, int t) {
    m.kernel("a", t, t + 27);
    m.range("prepare", t, t + 57);
  });
  EXPECT_EQ(found(made).at(0), "host_work at prepare: 3000 us");
}

TEST(HostWork, OfAThreadThatTheLauncherJoinsHasThatThreadsRange) {
  auto made = loop(11, 1000, [](MadeTrace& m, int t) {
    m.kernel("a", t, t + 197);
    m.thread = 2;
    m.range("load", t + 250, t + 950);
    m.thread = 1;
  });
  made.range("job", -100, 11000);
  EXPECT_EQ(found(made), Lines{"host_work at load: 8000 us"});
}

TEST(Stutter, IsHostWorkInFewOfTheSteps) {
  for (const bool ranges : {true, false}) {
    MadeTrace made;
    for (int step = 0, t = 0; step < 100; ++step, t += 100) {
      const int pause = step % 30 == 29 ? 1000 : 0;
      if (ranges) made.range("step", t - 3, t + 97);
      made.kernel("a", t, t + 97);
      if (ranges && pause > 0) made.range("save", t + 97, t + 97 + pause);
      t += pause;
    }
    EXPECT_EQ(found(made),
              Lines{ranges ? "stutter at save: 3000 us" : "stutter at between a and a: 3000 us"});
  }
}

TEST(LaunchBound, NeedsAnEmptyQueue) {
  EXPECT_EQ(found(loop(101, 5, [](MadeTrace& m, int t) { m.kernel("tiny", t, t + 1); })),
            Lines{"launch_bound at tiny: 400 us"});
  EXPECT_EQ(found(loop(101, 5, [](MadeTrace& m, int t) { m.kernel("tiny", t, t + 4, t - 100); })),
            Lines{});
}

TEST(LaunchBound, KeepsTheSlowerLaunchesOfItsOwnLoop) {
  const auto made = loop(50, 200, [](MadeTrace& m, int t) {
    for (const int start : {t, t + 40, t + 80, t + 120}) {
      m.range("dispatch", start - 5, start);
      m.kernel("tiny", start, start + 1);
    }
  });
  EXPECT_EQ(found(made), Lines{"launch_bound at tiny: 9721 us"});
}

TEST(SyncStall, TakesTheReadBackAndBothGapsAroundIt) {
  const auto made = loop(101, 40, [](MadeTrace& m, int t) {
    m.kernel("a", t, t + 20);
    m.call("cudaMemcpy", t, t + 30);
    GpuOp& copy = m.op(OpKind::memcpy, t + 24, t + 26);
    copy.direction = Direction::d2h;
    copy.bytes = 8;
  });
  // Each step idles for 18 us and copies for 2, and 1.5 us of each gap would remain.
  EXPECT_EQ(found(made), Lines{"sync_stall at cudaMemcpy: 1702 us"});
}

TEST(SyncStall, IsAlsoPollingAndWaitingForAnotherDevice) {
  const auto polling = loop(101, 30, [](MadeTrace& m, int t) {
    m.kernel("a", t, t + 20);
    for (int poll = 0; poll < 24; poll += 2) m.call("cudaStreamQuery", t + poll, t + poll + 1);
  });
  EXPECT_EQ(found(polling), Lines{"sync_stall at cudaStreamQuery: 850 us"});
  const auto in_turn = loop(20, 1000, [](MadeTrace& m, int t) {
    m.kernel("a", t, t + 995).device = t / 1000 % 2;
    m.sync(t, t + 997);
  });
  EXPECT_TRUE(found(in_turn).at(0).starts_with("sync_stall at cudaDeviceSynchronize: 90"));
}

TEST(FirstLaunch, IsNotHostWorkBeforeAKernelThatHasRunBefore) {
  auto made = loop(5, 100, [](MadeTrace& m, int t) { m.kernel("a", t, t + 100); });
  made.call("cuModuleLoadData", 10400, 10497);
  made.kernel("a", 10500, 10600);
  EXPECT_EQ(found(made), Lines{"stutter at between a and a: 9900 us"});
}

TEST(Allocation, FromAPoolDrainsNoQueue) {
  const auto made = loop(101, 30, [](MadeTrace& m, int t) {
    m.kernel("a", t, t + 5);
    m.call("cudaFreeAsync", t + 5, t + 6);
  });
  EXPECT_EQ(found(made), Lines{"launch_bound at a: 2400 us"});
}

TEST(Allocation, InTheLoopIsNamedByItsCall) {
  const auto made = loop(11, 1000, [](MadeTrace& m, int t) {
    m.kernel("a", t, t + 700);
    m.call("cudaMalloc", t + 700, t + 990);
  });
  // 290 us in the call, and 1.5 us to fill the queue again.
  EXPECT_EQ(found(made), Lines{"allocation at cudaMalloc: 2915 us"});
}

TEST(PageableCopy, SavesDownToThePinnedRate) {
  const auto made = loop(1, 0, [](MadeTrace& m, int /*t*/) {
    m.copy(Direction::h2d, 55'000'000, 0, 5002, MemoryKind::pageable);
  });
  EXPECT_EQ(found(made), Lines{"pageable_copy at h2d copy: 4000 us"});
  EXPECT_EQ(found(made, {.ceilings = Ceilings{.pinned_h2d_bytes_per_s = 27.5e9}}),
            Lines{"pageable_copy at h2d copy: 3000 us"});
}

TEST(RoundTrip, NeedsArraysOfLikeSizeBothWays) {
  const auto trips = [](std::int64_t bytes_down) {
    return found(loop(10, 1000, [&](MadeTrace& m, int t) {
      m.copy(Direction::h2d, 1 << 20, t, t + 200);
      m.kernel("a", t + 200, t + 800);
      m.copy(Direction::d2h, bytes_down, t + 800, t + 1000);
    }));
  };
  EXPECT_EQ(trips(1 << 20), Lines{"round_trip at d2h copy, then h2d copy: 3600 us"});
  EXPECT_EQ(trips(8192), Lines{});
}

TEST(RoundTrip, IncludesTheTimeInWhichPageableCopiesAreStaged) {
  const auto made = loop(10, 1000, [](MadeTrace& m, int t) {
    m.copy(Direction::h2d, 1 << 20, t + 100, t + 200, MemoryKind::pageable);
    m.trace.calls.back().start_ns = MadeTrace::ns(t);
    m.kernel("a", t + 200, t + 800);
    m.copy(Direction::d2h, 1 << 20, t + 800, t + 1000, MemoryKind::pageable);
  });
  EXPECT_EQ(found(made).at(0), "round_trip at d2h copy, then h2d copy: 3600 us");
}

TEST(DeviceCopy, CountsOnlyWhatNoKernelHides) {
  const auto made = loop(10, 1000, [](MadeTrace& m, int t) {
    m.kernel("a", t, t + 800);
    m.copy(Direction::d2d, 1 << 20, t + 700, t + 1000);
  });
  EXPECT_EQ(found(made), Lines{"device_copy at d2d copy: 2000 us"});
}

TEST(ManagedPaging, CountsEvenUnderTheKernelThatItStalls) {
  MadeTrace made;
  made.kernel("a", 0, 1000);
  made.copy(Direction::h2d, 1 << 20, 100, 700, MemoryKind::managed).correlation = 0;
  EXPECT_EQ(found(made), Lines{"managed_paging at unified memory: 600 us"});
  EXPECT_EQ(made.diagnose().health.unmatched, 0);
}

TEST(UnsynchronizedRange, IsOneThatEndsLongBeforeItsWork) {
  const auto timer = [](int length) {
    return found(loop(3, 1010, [&](MadeTrace& m, int t) {
      m.range("timer", t - 4, t + length);
      m.range("step", t - 3, t + std::min(length, 700) - 1);
      m.kernel("a", t, t + 1000);
      m.sync(t + 5, t + 1002);
    }));
  };
  EXPECT_EQ(timer(1), Lines{"unsynchronized_range at timer"});
  EXPECT_EQ(timer(700), Lines{"unsynchronized_range at timer"});
  EXPECT_EQ(timer(1003), Lines{"unsynchronized_range at timer/step"});
}

TEST(MemoryPressure, IsAPeakNearTheDevicesMemory) {
  MadeTrace made;
  made.kernel("a", 0, 1000);
  made.trace.allocations = {{MadeTrace::ns(-90), 950'000'000}, {MadeTrace::ns(2000), -950'000'000}};
  EXPECT_EQ(found(made), Lines{"memory_pressure at device 0"});
  EXPECT_EQ(made.diagnose().peak_device_bytes, 950'000'000);
}

using Sides = std::array<std::int64_t, 3>;
const Launch kWide{.grid = Sides{10000, 1, 1}, .block = Sides{256, 1, 1}};
constexpr Ceilings kCeilings{.fp32_flops_per_s = 64e12,
                             .fp64_flops_per_s = 1e12,
                             .memory_bytes_per_s = 1e12,
                             .l2_bytes_per_s = 2e12};

/// Of one launch of 1000 us, from counters alone.
Lines found_inside(const Launch& launch, const Counters& counters) {
  MadeTrace made;
  made.counted("k", 0, 1000, launch, counters);
  return found(made, {.ceilings = kCeilings});
}

TEST(InsideKernels, WithoutCountersThereIsNoSaving) {
  MadeTrace made;
  made.kernel("spills", 0, 1000).launch = made.shape({.local_bytes = 800});
  made.kernel("narrow", 1000, 1900).launch = made.shape({.grid = Sides{4, 1, 1}});
  made.kernel("sparse", 1900, 2700).launch = made.shape({.theoretical_occupancy = 0.125});
  EXPECT_EQ(found(made),
            (Lines{"local_memory at spills", "small_grid at narrow", "low_occupancy at sparse"}));
}

TEST(InsideKernels, LocalMemoryCostsItsTraffic) {
  EXPECT_EQ(found_inside({.local_bytes = 800}, {.local_memory_bytes = 5e8}),
            Lines{"local_memory at k: 250 us"});
  EXPECT_EQ(found_inside({.local_bytes = 800}, {.local_memory_bytes = 0}), Lines{});
}

TEST(InsideKernels, LowOccupancyCostsNothingNearACeiling) {
  const Launch launch{.theoretical_occupancy = 0.125};
  EXPECT_EQ(found_inside(launch, {.dram_read_bytes = 1e8}), Lines{"low_occupancy at k: 500 us"});
  EXPECT_EQ(found_inside(launch, {.dram_read_bytes = 8e8}), Lines{});
}

TEST(InsideKernels, ASmallGridCouldSpreadOverAllSms) {
  EXPECT_EQ(found_inside({.grid = Sides{25, 1, 1}, .block = Sides{1024, 1, 1}}, {}),
            Lines{"small_grid at k: 750 us"});
}

TEST(InsideKernels, DivergenceIsIdleLanesOrThreadsThatExitAtOnce) {
  EXPECT_EQ(found_inside(kWide, {.active_lanes = 8}), Lines{"divergence at k: 750 us"});
  EXPECT_EQ(found_inside(kWide, {.global_memory_bytes = 1'280'000, .active_lanes = 32}),
            Lines{"divergence at k: 875 us"});
  EXPECT_EQ(found_inside(kWide, {.global_memory_bytes = 2e7, .active_lanes = 32}), Lines{});
}

TEST(InsideKernels, Fp64InAnFp32KernelIsFoundEvenWhereItIsCheap) {
  EXPECT_EQ(found_inside(kWide, {.fp32_flops = 1e9, .fp64_flops = 5e8}),
            Lines{"fp64_in_fp32 at k: 492 us"});
  EXPECT_EQ(found_inside(kWide, {.fp32_flops = 1e6, .fp64_flops = 5e5}),
            Lines{"fp64_in_fp32 at k"});
  EXPECT_EQ(found_inside(kWide, {.fp32_flops = 1e7, .fp64_flops = 5e8}), Lines{});
}

}  // namespace
}  // namespace kerf::test
