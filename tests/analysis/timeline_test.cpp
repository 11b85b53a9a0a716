#include <random>

#include "harness/analysis/gaps.hpp"
#include "reports/diagnosis_text.hpp"
#include "reports/error.hpp"
#include "tests/analysis/made_trace.hpp"

namespace kerf::test {
namespace {

using Causes = std::map<std::string, std::int64_t>;

TEST(Timeline, OverlappingWorkCountsOnceAndWholeGraphsAreBusy) {
  MadeTrace made;
  made.kernel("a", 0, 60);
  made.copy(Direction::h2d, 800, 40, 100).stream = 2;
  made.call("cudaGraphLaunch", 145, 148);
  made.op(OpKind::graph, 150, 170);
  const Timeline timeline = made.diagnose().timelines.at(0);
  EXPECT_EQ(timeline.busy_ns, 120 * kUs);
  EXPECT_EQ(timeline.idle_ns, 50 * kUs);
  EXPECT_EQ(timeline.kernel_count, 1);
  EXPECT_EQ(timeline.transfers.h2d.exposed_ns, 40 * kUs);
}

TEST(Timeline, AGapIsSplitAtTheLaunchCall) {
  MadeTrace made;
  made.kernel("a", 0, 10);
  made.sync(1, 14);
  made.call("cudaMalloc", 20, 50);
  made.trace.overheads = {{MadeTrace::ns(60), MadeTrace::ns(67)}};
  made.kernel("b", 200, 210, 100);
  EXPECT_EQ(made.diagnose().timelines[0].idle_by_cause, (Causes{{"synchronization", 4000},
                                                                {"allocation", 30000},
                                                                {"profiler", 7000},
                                                                {"host_code", 49000},
                                                                {"launch", 2000},
                                                                {"dispatch", 15000},
                                                                {"unexplained", 83000}}));
}

TEST(Timeline, ALateStartAfterAStreamWaitIsADependency) {
  MadeTrace made;
  made.kernel("a", 0, 10);
  made.call("cudaStreamWaitEvent", 1, 2);
  made.kernel("b", 200, 210, 3);
  EXPECT_EQ(made.diagnose().timelines[0].idle_by_cause, (Causes{{"dependency", 190 * kUs}}));
}

TEST(Timeline, AKernelWithNoTimesOrNoRecordMakesNoGap) {
  for (const bool stamped : {true, false}) {
    MadeTrace made;
    made.kernel("a", 0, 100);
    GpuOp& lost = made.kernel("a", 100, 200, 1);
    lost.start_ns = lost.end_ns = 0;
    if (!stamped) made.trace.ops.pop_back();
    made.kernel("a", 200, 300, 5);
    const Diagnosis diagnosis = made.diagnose();
    EXPECT_EQ(diagnosis.timelines[0].span_ns, 300 * kUs);
    EXPECT_EQ(diagnosis.timelines[0].unobserved_ns, 100 * kUs);
    EXPECT_EQ(diagnosis.timelines[0].largest_gap_ns, 0);
    EXPECT_EQ(diagnosis.health.zero_stamped, stamped ? 1 : 0);
    EXPECT_EQ(diagnosis.health.unmatched, stamped ? 0 : 1);
  }
}

TEST(Timeline, LaunchesThatAGraphCapturesAreNotLost) {
  MadeTrace made;
  made.kernel("a", 0, 10);
  made.call("cudaStreamBeginCapture", 11, 12);
  made.call("cudaLaunchKernel", 13, 14);
  made.call("cudaStreamEndCapture", 15, 16);
  made.kernel("a", 30, 40);
  EXPECT_EQ(made.diagnose().timelines[0].unobserved_ns, 0);
  EXPECT_EQ(made.diagnose().health.unmatched, 0);
}

TEST(Timeline, SkewedClocksAreCountedAndDoNotMoveTheBlame) {
  MadeTrace made;
  made.kernel("a", 0, 100, 5000);
  made.range("write", 5100, 6100);
  made.kernel("a", 1100, 1200, 6100);
  const Diagnosis diagnosis = made.diagnose();
  EXPECT_EQ(diagnosis.health.clock_skewed, 2);
  EXPECT_EQ(lines(diagnosis.findings), Lines{"host_work at write: 1000 us"});
}

TEST(Timeline, ChildrenRunUntilTheWaitForThemEnds) {
  MadeTrace made;
  made.kernel("parent", 0, 100);
  made.kernel("parent", 1000, 1100, 1);
  made.sync(5, 2000);
  const Diagnosis diagnosis = made.diagnose({.parent_kernels = {"paren"}});
  EXPECT_EQ(diagnosis.timelines[0].span_ns, 2000 * kUs);
  EXPECT_EQ(diagnosis.timelines[0].idle_ns, 0);
  EXPECT_EQ(lines(diagnosis.findings), Lines{"dynamic_parallelism at parent: 1800 us"});
  EXPECT_EQ(made.diagnose().timelines[0].unobserved_ns, 0);
}

TEST(Timeline, ARangeCoversWorkThatAnyThreadLaunchedInIt) {
  MadeTrace made;
  made.kernel("earlier", 0, 120);
  made.range("part", 100, 200);
  made.thread = 2;
  made.kernel("inside", 150, 400);
  made.kernel("later", 400, 500, 201);
  const Diagnosis diagnosis = made.diagnose({.range = "part"});
  EXPECT_EQ(diagnosis.timelines[0].span_ns, 300 * kUs);
  EXPECT_EQ(diagnosis.timelines[0].idle_ns, 30 * kUs);
  EXPECT_EQ(diagnosis.timelines[0].other_work_ns, 20 * kUs);
  ASSERT_EQ(diagnosis.kernels.size(), 1);
  EXPECT_EQ(diagnosis.kernels[0].name, "inside");
  EXPECT_THROW((void)made.diagnose({.range = "prat"}), InputError);
}

TEST(Ranges, HoldTheGpuTimeLaunchedInThemAndFoldStepNumbers) {
  MadeTrace made;
  made.range("job", 0, 1000, RangeKind::free);
  for (int step = 0; step < 10; ++step) {
    made.range("step " + std::to_string(step), step * 100, step * 100 + 20);
    made.kernel("a", step * 100 + 10, step * 100 + 60);
  }
  made.thread = 2;
  made.kernel("b", 70, 77);
  const auto ranges = made.diagnose().ranges;
  ASSERT_EQ(ranges.size(), 2);
  EXPECT_EQ(ranges[0].gpu_ns, 507 * kUs);
  EXPECT_EQ(ranges[1].path, "job/step #");
  EXPECT_EQ(std::tuple(ranges[1].count, ranges[1].host_ns, ranges[1].gpu_ns),
            std::tuple(10, 200 * kUs, 500 * kUs));
}

TEST(Ranges, OfTheMainThreadHoldTheWorkOfWorkersThatHaveNone) {
  MadeTrace made;
  made.range("backward", 0, 1000);
  made.thread = 2;
  made.kernel("a", 100, 300);
  made.range("own", 400, 500);
  made.kernel("a", 450, 500);
  const auto ranges = made.diagnose().ranges;
  EXPECT_EQ(ranges.at(0).gpu_ns, 200 * kUs);
  EXPECT_EQ(ranges.at(1).gpu_ns, 50 * kUs);
}

TEST(Phases, SetWarmUpApartFromTheSteadyState) {
  MadeTrace made;
  made.trace.processes[0] = {.start_ns = MadeTrace::ns(-3000), .end_ns = MadeTrace::ns(6500)};
  made.samples(HostState::file_io, "read_mesh", "main", -3000, -100);
  made.copy(Direction::h2d, 8, 0, 1);
  made.call("cuModuleLoadData", 4000, 4900);
  for (int step = 0; step < 10; ++step) made.kernel("a", 5000 + step * 100, 5100 + step * 100);
  const Diagnosis diagnosis = made.diagnose();
  const Phases& phases = *diagnosis.phases;
  EXPECT_EQ(phases.before_ns, 3000 * kUs);
  EXPECT_EQ(phases.before_function, "read_mesh");
  EXPECT_EQ(phases.warm_up_ns, 5000 * kUs);
  EXPECT_EQ(phases.compilation_ns, 900 * kUs);
  EXPECT_EQ(phases.steady_busy_share, 1);
  EXPECT_EQ(phases.after_ns, 500 * kUs);
  EXPECT_EQ(lines(diagnosis.findings), Lines{"first_launch at a: 4996 us"});
}

std::string refusal(const MadeTrace& made) {
  try {
    return to_text(made.diagnose());
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(Diagnosis, TellsNoWorkFromFailedTracingAndOpensACutTrace) {
  MadeTrace made;
  EXPECT_EQ(refusal(made), "made: no GPU work: it has no kernel, copy or memset");
  made.call("cudaLaunchKernel", 0, 2);
  EXPECT_TRUE(refusal(made).starts_with("made: tracing failed"));
  made.trace.cut = true;
  EXPECT_TRUE(made.diagnose().health.cut);
  EXPECT_NE(to_text(made.diagnose()).find("was cut"), std::string::npos);
}

TEST(Diagnosis, KeepsAKernelsNameOutOfTheTerminalAndTheShell) {
  MadeTrace made;
  made.kernel("wipe\x1b[2J';rm $x", 0, 100);
  const std::string text = to_text(made.diagnose());
  EXPECT_EQ(text.find('\x1b'), std::string::npos);
  EXPECT_NE(text.find("-k regex:wipe --kernel-name-base demangled PROGRAM\n"), std::string::npos)
      << text;
}

constexpr int kLongestUs = 3000;

MadeTrace random_trace(std::mt19937& random) {
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  const auto stretch = [&](int longest) {
    const int start = 100 + below(2000);
    return std::pair(start, start + below(longest));
  };
  MadeTrace made;
  made.trace.processes.resize(2);
  made.kernel("a", 1000, 1001);
  made.range("part", 900, 1100);
  for (int records = below(60); records > 0; --records) {
    made.thread = below(3);
    made.process = below(2);
    const auto [start, end] = stretch(below(4) == 0 ? 400 : 20);
    switch (below(10)) {
      case 0:
        made.range(below(2) == 0 ? "part" : "other", start, end, static_cast<RangeKind>(below(3)));
        break;
      case 1:
        made.call(std::array{"cudaFree", "cudaStreamSynchronize", "cuModuleLoad"}[below(3)], start,
                  end);
        break;
      case 2:
        made.trace.overheads.push_back(
            {MadeTrace::ns(start), MadeTrace::ns(end), kNone, made.process});
        break;
      case 3:
        made.samples(static_cast<HostState>(below(4)), "f", "g", start, end);
        break;
      case 4:
        made.trace.blind_spots.push_back({MadeTrace::ns(start), MadeTrace::ns(end)});
        break;
      case 5:
        made.copy(static_cast<Direction>(below(6)), below(1 << 20), start, end,
                  static_cast<MemoryKind>(below(5)));
        break;
      default:
        made.kernel(below(2) == 0 ? "a" : "b", start, end, start + 10 - below(100)).stream =
            below(3);
        if (below(10) == 0) made.trace.calls.pop_back();
    }
  }
  std::ranges::shuffle(made.trace.ops, random);
  std::ranges::shuffle(made.trace.calls, random);
  return made;
}

/// A flag for each microsecond.
struct Grid {
  std::vector<bool> set = std::vector<bool>(kLongestUs);
  void mark(std::int64_t start_ns, std::int64_t end_ns) {
    for (auto time = start_ns; time < end_ns; time += kUs)
      set.at((time - MadeTrace::ns(0)) / kUs) = true;
  }
};

Grid brute_force_span(const Trace& trace, bool in_range) {
  Grid span;
  if (!in_range) {
    span.mark(std::ranges::min(trace.ops, {}, &GpuOp::start_ns).start_ns,
              std::ranges::max(trace.ops, {}, &GpuOp::end_ns).end_ns);
    return span;
  }
  for (const ProcessId process : {0, 1}) {
    Grid own;
    bool launches = false;
    for (const TraceRange& range : trace.ranges) {
      if ((*trace.names)[range.name] != "part" || range.kind == RangeKind::operation ||
          range.process != process)
        continue;
      own.mark(range.start_ns, range.end_ns);
      for (const GpuOp& op : trace.ops) {
        const auto call = std::ranges::find(trace.calls, op.correlation, &ApiCall::correlation);
        const std::int64_t launched = call == trace.calls.end() ? op.start_ns : call->start_ns;
        if (op.process != process || launched < range.start_ns || launched >= range.end_ns)
          continue;
        own.mark(std::min(op.start_ns, range.start_ns), op.end_ns);
        launches = true;
      }
    }
    for (int us = 0; us < kLongestUs && launches; ++us) span.set[us] = span.set[us] || own.set[us];
  }
  return span;
}

void expect_brute_force(const Trace& trace, const DiagnoseOptions& options,
                        const Timeline& timeline) {
  const Grid span = brute_force_span(trace, options.range.has_value());
  Grid busy;
  Grid blind;
  Grid listed;
  for (const GpuOp& op : trace.ops) busy.mark(op.start_ns, op.end_ns);
  for (const BlindSpot& spot : trace.blind_spots) blind.mark(spot.start_ns, spot.end_ns);
  const auto gaps = find_gaps({&trace, 1}, options).at(0).gaps;
  std::int64_t listed_ns = 0;
  for (const Gap& gap : gaps) {
    listed.mark(gap.start_ns, gap.end_ns);
    listed_ns += gap.end_ns - gap.start_ns;
  }
  Timeline counted;
  for (int us = 0; us < kLongestUs; ++us) {
    if (!span.set[us]) continue;
    counted.span_ns += kUs;
    (busy.set[us]    ? counted.busy_ns
     : blind.set[us] ? counted.unobserved_ns
                     : counted.idle_ns) += kUs;
    ASSERT_NE(listed.set[us], busy.set[us]) << us;
  }
  EXPECT_EQ(std::tie(timeline.span_ns, timeline.busy_ns, timeline.idle_ns, timeline.unobserved_ns),
            std::tie(counted.span_ns, counted.busy_ns, counted.idle_ns, counted.unobserved_ns));
  EXPECT_EQ(listed_ns, counted.idle_ns + counted.unobserved_ns);
}

void expect_sums(const Diagnosis& diagnosis) {
  const Timeline& timeline = diagnosis.timelines.at(0);
  EXPECT_EQ(timeline.busy_ns + timeline.idle_ns + timeline.unobserved_ns, timeline.span_ns);
  std::int64_t explained_ns = 0;
  for (const auto& entry : timeline.idle_by_cause) explained_ns += entry.second;
  EXPECT_EQ(explained_ns, timeline.idle_ns);
  EXPECT_LE(timeline.largest_gap_ns, timeline.idle_ns);
  std::int64_t previous = timeline.span_ns;
  for (const Finding& finding : diagnosis.findings) {
    EXPECT_LE(finding.saving_ns.value_or(0), previous) << finding.id;
    EXPECT_GE(finding.saving_ns.value_or(timeline.span_ns) * 20, timeline.span_ns) << finding.id;
    previous = finding.saving_ns.value_or(0);
  }
  EXPECT_FALSE(to_text(diagnosis).empty());
}

TEST(Timeline, RandomTracesAgreeWithABruteForceCount) {
  for (int seed = 0; seed < 1000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    MadeTrace made = random_trace(random);
    for (const DiagnoseOptions& options : {DiagnoseOptions{}, DiagnoseOptions{.range = "part"}}) {
      const Diagnosis diagnosis = made.diagnose(options);
      expect_brute_force(made.trace, options, diagnosis.timelines.at(0));
      expect_sums(diagnosis);
    }
    made.call("cudaLaunchKernel", 500, 502);
    expect_sums(made.diagnose({.parent_kernels = {"b"}}));
    expect_sums(made.diagnose({.range = "part", .parent_kernels = {"b"}}));
  }
}

}  // namespace
}  // namespace kerf::test
