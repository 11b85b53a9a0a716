// The real library, loaded by NVTX into a real program. None of this needs a GPU.

#include <gtest/gtest.h>

#include <csignal>
#include <map>

#include "harness/profile/injection.hpp"
#include "harness/profile/program.hpp"
#include "harness/trace/trace_file.hpp"
#include "tests/support/paths.hpp"

namespace kerf {
namespace {

class Injection : public testing::Test {
 protected:
  Trace run(const std::vector<std::string>& program) {
    auto variables = option_variables(options_);
    variables["NVTX_INJECTION64_PATH"] = KERF_CAPTURE_LIBRARY;
    end_ = run_in_foreground(program, variables, false);
    const auto traces = captured_traces(options_);
    EXPECT_EQ(traces.size(), 1U);
    return read_trace_file(traces.at(0));
  }

  static std::map<std::string, TraceRange> ranges_of(const Trace& trace) {
    std::map<std::string, TraceRange> ranges;
    for (const auto& range : trace.ranges) ranges[(*trace.names)[range.name]] = range;
    return ranges;
  }

  test::Scratch scratch_;
  CaptureOptions options_ = {.folder = scratch_.path(), .mode = CaptureMode::ranges};
  ProgramEnd end_;
};

TEST_F(Injection, RecordsEveryKindOfRange) {
  const Trace trace = run({KERF_RANGED_PROGRAM});
  EXPECT_FALSE(trace.cut);
  EXPECT_EQ(trace.ranges.size(), 5U);
  const auto ranges = ranges_of(trace);
  EXPECT_EQ((*trace.names)[ranges.at("registered").domain], "solver");
  EXPECT_EQ(ranges.at("across threads").kind, RangeKind::free);
  EXPECT_EQ(ranges.at("outer").thread, trace.processes.at(0).pid);
  // Each domain nests by itself.
  EXPECT_LE(ranges.at("registered").end_ns, ranges.at("größe €😀").end_ns);
  EXPECT_EQ(ranges.at("unfinished").end_ns, trace.processes.at(0).end_ns);
  EXPECT_LE(trace.processes.at(0).start_ns, ranges.at("outer").start_ns);
}

TEST_F(Injection, AKilledProgramKeepsItsFinishedRangesIfAsked) {
  options_.flush_after_ranges = true;
  const Trace trace = run({KERF_RANGED_PROGRAM, "kill"});
  EXPECT_EQ(end_.signal, SIGKILL);
  EXPECT_TRUE(trace.cut);
  EXPECT_TRUE(ranges_of(trace).contains("outer"));
}

TEST_F(Injection, AnAbruptExitLeavesACutTrace) {
  EXPECT_TRUE(run({KERF_RANGED_PROGRAM, "_exit"}).cut);
}

TEST_F(Injection, AProgramWhoseMainThreadExitsStillEnds) {
  EXPECT_FALSE(run({"timeout", "-sKILL", "20", KERF_RANGED_PROGRAM, "pthread_exit"}).cut);
}

TEST_F(Injection, AMomentWithoutDescriptorsLosesNothing) {
  options_.flush_after_ranges = true;
  const Trace trace = run({KERF_RANGED_PROGRAM, "no_descriptors"});
  EXPECT_FALSE(trace.cut);
  EXPECT_EQ(trace.ranges.size(), 5U);
}

TEST_F(Injection, AForkedChildLeavesTheTraceAlone) {
  const Trace trace = run({KERF_RANGED_PROGRAM, "fork"});
  EXPECT_FALSE(trace.cut);
  EXPECT_EQ(trace.ranges.size(), 5U);
}

TEST_F(Injection, MoreNamesThanAreRememberedStayDistinct) {
  EXPECT_EQ(ranges_of(run({KERF_RANGED_PROGRAM, "many"})).size(), 100'005U);
}

TEST_F(Injection, RunningOutOfSpaceIsReportedAndSparesTheProgram) {
  const Trace trace = run({"sh", "-c", "ulimit -f 8; exec \"$0\" many", KERF_RANGED_PROGRAM});
  EXPECT_EQ(end_.signal, 0);
  EXPECT_TRUE(trace.cut);
  EXPECT_EQ(trace.problems, std::vector<std::string>{
                                "The rest of the trace could not be written: File too large."});
}

}  // namespace
}  // namespace kerf
