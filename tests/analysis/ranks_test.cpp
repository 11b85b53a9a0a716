#include "tests/analysis/made_trace.hpp"

namespace kerf::test {
namespace {

/// Four ranks, each written by `write(trace, rank)`.
template <class Write>
Diagnosis diagnose_ranks(const Write& write) {
  std::vector<Trace> traces;
  for (int rank = 0; rank < 4; ++rank) {
    MadeTrace made(rank);
    write(made, rank);
    traces.push_back(made.trace);
  }
  return diagnose(traces);
}

TEST(Ranks, ACollectiveThatWaitsForAPeerIsNotWork) {
  const Diagnosis diagnosis = diagnose_ranks([](MadeTrace& made, int rank) {
    for (int t = 0; t < 10000; t += 1000) {
      const int done = t + (rank == 2 ? 900 : 300);
      made.kernel("a", t, done);
      made.kernel("ncclDevKernel_AllReduce", done, t + 1000);
    }
  });
  EXPECT_EQ(lines(diagnosis.findings), Lines{"rank_imbalance at rank 2: 4500 us"});
  ASSERT_EQ(diagnosis.ranks.size(), 4);
  EXPECT_TRUE(diagnosis.ranks[2].slowest);
  EXPECT_EQ(diagnosis.ranks[0].gpu_ns, 4000 * kUs);
  EXPECT_EQ(diagnosis.ranks[0].waiting_ns, 6000 * kUs);
}

/// Ten steps of 1000 us. `work_us(step)` of each is the rank's own, and the rest a collective.
template <class Work>
void all_reduce_steps(MadeTrace& made, const Work& work_us) {
  for (int step = 0; step < 10; ++step) {
    made.kernel("a", step * 1000, step * 1000 + work_us(step));
    made.kernel("ncclDevKernel_AllReduce", step * 1000 + work_us(step), step * 1000 + 1000);
  }
}

TEST(Ranks, OneCollectiveMoreInATraceChangesNothing) {
  const Diagnosis diagnosis = diagnose_ranks([](MadeTrace& made, int rank) {
    if (rank != 2) made.kernel("ncclDevKernel_AllReduce", -100, 0);
    all_reduce_steps(made, [&](int /*step*/) { return rank == 2 ? 900 : 300; });
  });
  EXPECT_EQ(lines(diagnosis.findings), Lines{"rank_imbalance at rank 2: 4500 us"});
}

TEST(Ranks, StartingEarlyIsNoImbalance) {
  const Diagnosis diagnosis = diagnose_ranks([](MadeTrace& made, int rank) {
    if (rank == 1) made.kernel("init", -20000, -19995);
    all_reduce_steps(made, [&](int /*step*/) { return 900 - rank; });
  });
  EXPECT_EQ(std::ranges::count(diagnosis.findings, "rank_imbalance", &Finding::id), 0);
}

TEST(Ranks, AStragglerThatMovesIsFound) {
  const Diagnosis diagnosis = diagnose_ranks([](MadeTrace& made, int rank) {
    all_reduce_steps(made, [&](int step) { return step % 4 == rank ? 900 : 300; });
  });
  EXPECT_EQ(lines(diagnosis.findings), Lines{"rank_imbalance at ranks in turn: 4500 us"});
}

TEST(Ranks, WaitingInMpiBlamesTheRankThatDoesNot) {
  const Diagnosis diagnosis = diagnose_ranks([](MadeTrace& made, int rank) {
    for (int t = 0; t <= 10000; t += 1000) {
      made.kernel("a", t, t + 200);
      made.samples(HostState::computing, "launch", "main", t, t + 200);
      made.samples(rank == 1 ? HostState::computing : HostState::mpi,
                   rank == 1 ? "chemistry" : "MPI_Barrier", "main", t + 200, t + 1000);
    }
  });
  EXPECT_EQ(lines(diagnosis.findings),
            (Lines{"host_work at chemistry: 7970 us", "rank_imbalance at rank 1: 6000 us"}));
}

TEST(Ranks, EqualLoadsAreNoFinding) {
  const Diagnosis diagnosis =
      diagnose_ranks([](MadeTrace& made, int rank) { made.kernel("a", 0, 1000 + rank); });
  EXPECT_EQ(lines(diagnosis.findings), Lines{});
}

TEST(Ranks, AGpuThatAnotherRankUsesIsNotIdle) {
  const Diagnosis diagnosis = diagnose_ranks([](MadeTrace& made, int rank) {
    made.trace.devices[0].identity = "one";
    for (int t = rank * 100; t < 4000; t += 400) made.kernel("a", t, t + 100, t - 300);
  });
  EXPECT_EQ(diagnosis.timelines[0].idle_ns, 0);
  EXPECT_EQ(diagnosis.timelines[0].other_work_ns, 2700 * kUs);
  EXPECT_EQ(lines(diagnosis.findings), Lines{"shared_gpu at rank 3: 2700 us"});
}

TEST(Ranks, TwoProcessesInOneFileMakeOneTimelineAndKeepTheirOwnCalls) {
  MadeTrace made(0);
  made.trace.processes.push_back({.pid = 2, .rank = 1});
  made.kernel("a", 0, 100);
  made.process = 1;
  made.range("load", 100, 297);
  made.kernel("b", 300, 400).correlation = 1;
  made.trace.calls.back().correlation = 1;
  const Diagnosis diagnosis = made.diagnose();
  ASSERT_EQ(diagnosis.timelines.size(), 1);
  EXPECT_EQ(diagnosis.timelines[0].rank, std::nullopt);
  EXPECT_EQ(diagnosis.ranks.size(), 2);
  EXPECT_EQ(lines(diagnosis.findings), Lines{"host_work at load: 197 us"});
}

}  // namespace
}  // namespace kerf::test
