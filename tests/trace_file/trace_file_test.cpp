#include "harness/trace/trace_file.hpp"

#include <gtest/gtest.h>

#include <random>

#include "harness/trace/trace_file_writer.hpp"
#include "reports/error.hpp"
#include "tests/support/paths.hpp"

namespace kerf::trace_file {
namespace {

constexpr std::int64_t kOrigin = 1'800'000'000'000'000'000;

const Launch kLaunch = {.grid = {{1LL << 31, 2, 3}},
                        .registers = 40,
                        .theoretical_occupancy = 0.375,
                        .occupancy_limiter = "registers",
                        .launches_children = true};

Writer writer_with_two_kernels() {
  Writer writer({kOrigin, {.pid = 42, .rank = 3}});
  const std::uint32_t launch = writer.launch(kLaunch);
  for (const std::int64_t start_ns : {kOrigin - 5, kOrigin + 100}) {
    writer.add(GpuOp{.start_ns = start_ns,
                     .end_ns = start_ns + 20,
                     .correlation = 0xffffffff,
                     .name = writer.name("axpy"),
                     .launch = launch});
  }
  return writer;
}

std::string whole_trace() {
  Writer writer = writer_with_two_kernels();
  writer.add(End{kOrigin + 1000});
  return writer.take();
}

class TraceFile : public testing::Test {
 protected:
  Trace read(const std::string& bytes) { return read_trace_file(scratch_.file("t.kerf", bytes)); }
  std::string refusal(const std::string& bytes) {
    try {
      read(bytes);
    } catch (const InputError& error) {
      return error.what();
    }
    return {};
  }

  test::Scratch scratch_;
};

TEST_F(TraceFile, GivesBackWhatWasWritten) {
  const Trace trace = read(whole_trace());
  EXPECT_FALSE(trace.cut);
  EXPECT_EQ(trace.processes.at(0).rank, 3);
  EXPECT_EQ(trace.launches, std::vector{kLaunch});
  ASSERT_EQ(trace.ops.size(), 2U);
  EXPECT_EQ(trace.ops[0].start_ns, kOrigin - 5);
  EXPECT_EQ(trace.ops[1].end_ns, kOrigin + 120);
  EXPECT_EQ(trace.ops[1].correlation, 0xffffffff);
  EXPECT_EQ(trace.ops[1].bytes, -1);
  EXPECT_EQ((*trace.names)[trace.ops[1].name], "axpy");
}

TEST_F(TraceFile, OpensAsCutWhereverItEnds) {
  const std::string bytes = whole_trace();
  std::size_t ops = 0;
  for (std::size_t size = kHeaderBytes; size < bytes.size(); ++size) {
    const Trace trace = read(bytes.substr(0, size));
    EXPECT_TRUE(trace.cut) << size;
    EXPECT_GE(trace.ops.size(), std::exchange(ops, trace.ops.size())) << size;
  }
  EXPECT_EQ(ops, 2U);
}

TEST_F(TraceFile, ATailOfZerosIsACut) {
  const Trace trace = read(writer_with_two_kernels().take() + std::string(4096, '\0'));
  EXPECT_TRUE(trace.cut);
  EXPECT_EQ(trace.ops.size(), 2U);
}

TEST_F(TraceFile, ACutTracesOpenRangeRunsToItsEndWhichIsUnobserved) {
  Writer writer = writer_with_two_kernels();
  const TraceRange step = {
      .start_ns = kOrigin + 1, .end_ns = kOrigin + 500, .name = writer.name("step")};
  writer.add(OpenRange{{.start_ns = kOrigin, .end_ns = kOrigin, .name = writer.name("run")}});
  writer.add(OpenRange{{.start_ns = step.start_ns, .end_ns = step.start_ns, .name = step.name}});
  writer.add(step);
  const Trace trace = read(writer.take());
  ASSERT_EQ(trace.ranges.size(), 2U);
  EXPECT_EQ((*trace.names)[trace.ranges[1].name], "run");
  EXPECT_EQ(trace.ranges[1].end_ns, kOrigin + 500);
  EXPECT_EQ(trace.blind_spots.at(0).start_ns, kOrigin + 120);
}

TEST_F(TraceFile, ACutTraceIsUnobservedFromTheOldestRecordsThatWereHeldBack) {
  Writer writer = writer_with_two_kernels();
  writer.add(Held{kOrigin + 1});
  writer.add(Held{kOrigin + 30});
  EXPECT_EQ(read(writer.take()).blind_spots.at(0).start_ns, kOrigin + 30);
}

TEST_F(TraceFile, ABlindSpotLastsUntilLaterWorkStartsOrTheHostHasWaited) {
  Writer writer({});
  const auto call = [&](const char* name, std::uint32_t id, std::int64_t from_ns,
                        std::int64_t to_ns) {
    writer.add(ApiCall{from_ns, to_ns, id, writer.name(name)});
  };
  call("cudaLaunchKernel", 1, 1, 2);
  writer.add(GpuOp{.start_ns = 150, .end_ns = 160, .correlation = 1});
  writer.add(BlindSpot{10, 100});
  call("cudaLaunchKernel", 9, 110, 111);
  writer.add(GpuOp{.start_ns = 600, .end_ns = 610, .correlation = 9});
  writer.add(BlindSpot{700, 800});
  call("cudaDeviceSynchronize", 20, 810, 900);
  call("cudaLaunchKernel", 21, 990, 991);
  writer.add(GpuOp{.start_ns = 1000, .end_ns = 1010, .correlation = 21});
  writer.add(End{2000});
  const Trace trace = read(writer.take());
  EXPECT_EQ(trace.blind_spots.at(0).end_ns, 600);
  EXPECT_EQ(trace.blind_spots.at(1).end_ns, 900);
}

TEST_F(TraceFile, PassesOverRecordsAndFieldsFromALaterKerf) {
  // Tag 99 with three bytes, then a count of 5 dropped records with two fields more.
  EXPECT_EQ(read(whole_trace() + "\x63\x03xyz" + "\x11\x03\x0a\x01\x02").dropped, 5);
}

TEST_F(TraceFile, FieldsThatAnEarlierKerfLackedKeepTheirDefaults) {
  // The software, with only the first of its fields.
  const Trace trace = read(whole_trace() + "\x04\x05\x01\x03" + "580");
  EXPECT_EQ(trace.driver, "580");
  EXPECT_EQ(trace.cuda, std::nullopt);
}

TEST_F(TraceFile, RefusalsNameTheCause) {
  std::string newer = whole_trace();
  ++newer[kMagic.size()];
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "newer kerf", refusal(newer));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "t.kerf: it is empty", refusal(""));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "not a kerf trace", refusal("{\"traceEvents\": []}"));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "damaged",
                      refusal(Writer({0, {.start_ns = -1}}).take()));
  Writer writer = writer_with_two_kernels();
  writer.add(GpuOp{.name = 17});
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "damaged", refusal(writer.take()));
}

TEST_F(TraceFile, DamageNeverGivesARecordThatPointsOutsideTheTrace) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::string bytes = whole_trace();
    bytes[kHeaderBytes + random() % (bytes.size() - kHeaderBytes)] = static_cast<char>(random());
    if (!refusal(bytes).empty()) continue;
    const Trace trace = read(bytes);
    for (const GpuOp& op : trace.ops) {
      ASSERT_LT(op.name, trace.names->size());
      ASSERT_TRUE(op.launch == kNone || op.launch < trace.launches.size());
    }
  }
}

}  // namespace
}  // namespace kerf::trace_file
