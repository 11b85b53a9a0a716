#include <fmt/format.h>

#include <random>

#include "harness/trace/import/decimal.hpp"
#include "harness/trace/import/limits.hpp"
#include "tests/import/support.hpp"

namespace kerf::test {
namespace {

using import::parse_decimal;

std::string kernel(std::string_view name, int ts, std::string_view more_args = "") {
  return fmt::format(
      R"({{"ph": "X", "cat": "kernel", "name": "{}", "pid": 0, "tid": 7, "ts": {}, "dur": 2.5, )"
      R"("args": {{{}"device": 0, "stream": 7, "correlation": {}}}}})",
      name, ts, more_args, ts);
}

/// Enough kernels to fill several chunks, with `special` among them at every `period`.
std::string many_kernels(int count, int period, std::string_view name, std::string_view args) {
  std::string events = kernel("first", 1);
  for (int i = 2; i <= count; ++i) {
    events += ",\n" + (i % period == 0 ? kernel(name, i, args) : kernel("plain", i));
  }
  return events;
}

std::string document(std::string_view events) {
  return fmt::format(R"({{"traceEvents": [{}], "after": [{{"a": 1}}, {{"b": 2}}]}})", events);
}

class Kineto : public testing::Test {
 protected:
  std::filesystem::path file(std::string_view text) { return scratch_.file("trace.json", text); }
  Trace read(std::string_view text) { return read_trace(file(text)); }

 private:
  Scratch scratch_;
};

TEST(Decimal, IsExactAtTheSizeOfTheEpoch) {
  EXPECT_EQ(parse_decimal("1712195495505583.123", 3), 1712195495505583123);
  EXPECT_EQ(parse_decimal("1.695835573023613e+15", 3), 1695835573023613000);
  EXPECT_EQ(parse_decimal("\"10.5\"", 3), 10500);
  EXPECT_EQ(parse_decimal("4.9279999999999999 ", 3), 4928);
  EXPECT_EQ(parse_decimal("-2E-3", 3), -2);
  EXPECT_EQ(parse_decimal("1e-9", 3), 0);
  for (const auto* bad :
       {"", "NaN", "null", "-", "1x", "0x1F", "1e", "1e400", "9999999999999999"}) {
    EXPECT_EQ(parse_decimal(bad, 3), std::nullopt) << bad;
  }
}

TEST_F(Kineto, ReadsEachKindOfRecordWithKeysInAnyOrder) {
  const Trace trace = read(R"json({"traceEvents": [
    {"args": {"grid": [4, 2, 1], "block": [128, 1, 1], "registers per thread": 32,
              "shared memory": 64, "correlation": 5, "stream": 9, "device": 3},
     "dur": 1.184, "ts": 20.001, "name": "k", "cat": "kernel", "ph": "X"},
    {"ph": "X", "cat": "gpu_memcpy", "name": "Memcpy DtoH (Device -> Pageable)", "pid": 3,
     "tid": "stream 8", "ts": 30, "dur": 0, "args": {"bytes": 16}},
    {"ph": "X", "cat": "cuda_driver", "name": "cuLaunchKernel", "pid": 50, "tid": 51, "ts": 11,
     "dur": 1, "args": {"correlation": 5}},
    {"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel_ptsz", "pid": 50, "tid": "51",
     "ts": 10, "dur": 3, "args": {"correlation": 5}},
    {"ph": "X", "cat": "user_annotation", "name": "step", "tid": 51, "ts": 5, "dur": 40},
    {"ph": "X", "cat": "cpu_op", "name": "aten::add", "tid": 51, "ts": 9, "dur": 5},
    {"ph": "X", "cat": "overhead", "name": "Lazy Function Loading", "ts": 10, "dur": 1},
    {"ph": "X", "cat": "cuda_sync", "name": "Stream Sync", "ts": 1, "dur": 99},
    {"ph": "X", "cat": "gpu_user_annotation", "name": "step", "ts": 1, "dur": 99},
    {"ph": "i", "cat": "cpu_instant_event", "ts": 8, "args": {"Device Id": 3, "Total Reserved": 70}},
    {"ph": "i", "cat": "cpu_instant_event", "ts": 7, "args": {"Device Id": 3, "Total Reserved": 50}},
    {"ph": "f", "cat": "ac2g", "id": 5}, {"ph": "M", "name": "process_name"}, {}],
    "deviceProperties": [{"id": 0, "name": "unused"}, {"id": 3, "name": "H100", "numSms": 132}],
    "distributedInfo": {"rank": 6}, "baseTimeNanoseconds": 1700000000000000000})json");
  constexpr std::int64_t kBase = 1700000000000000000;
  ASSERT_EQ(trace.ops.size(), 2);
  EXPECT_EQ(trace.ops[0].start_ns, kBase + 20001);
  EXPECT_EQ(trace.ops[0].end_ns, kBase + 21185);
  EXPECT_EQ(trace.ops[0].stream, 9);
  EXPECT_EQ(
      trace.launches.at(trace.ops[0].launch),
      (Launch{.grid = {{4, 2, 1}}, .block = {{128, 1, 1}}, .registers = 32, .shared_bytes = 64}));
  EXPECT_EQ(trace.ops[1].device, 3);
  EXPECT_EQ(trace.ops[1].stream, 8);
  EXPECT_EQ(trace.ops[1].bytes, 16);
  EXPECT_EQ(trace.ops[1].direction, Direction::d2h);
  EXPECT_EQ(trace.ops[1].memory, MemoryKind::pageable);
  ASSERT_EQ(trace.calls.size(), 1);
  EXPECT_EQ(name_of(trace, trace.calls[0]), "cudaLaunchKernel");
  EXPECT_EQ(trace.calls[0].thread, 51);
  ASSERT_EQ(trace.ranges.size(), 2);
  EXPECT_EQ(trace.ranges[0].kind, RangeKind::nested);
  EXPECT_EQ(trace.ranges[1].kind, RangeKind::operation);
  EXPECT_EQ(trace.overheads.at(0).kind, OverheadKind::module_loading);
  EXPECT_EQ(trace.allocations.at(1).bytes, 20);
  ASSERT_EQ(trace.devices.size(), 1);
  EXPECT_EQ(trace.devices[0].gpu.sm_count, 132);
  EXPECT_EQ(trace.processes.at(0).rank, 6);
}

TEST_F(Kineto, AnOperationWithoutSoundStampsStaysAtZero) {
  const Trace trace = read(R"({"baseTimeNanoseconds": 1700000000000000000, "traceEvents": [
    {"ph": "X", "cat": "kernel", "ts": 0, "dur": 1700000000000000},
    {"ph": "X", "cat": "kernel", "ts": 50, "dur": -50}]})");
  ASSERT_EQ(trace.ops.size(), 2);
  for (const auto& op : trace.ops) EXPECT_EQ(op.start_ns | op.end_ns, 0);
}

TEST_F(Kineto, ABareArrayAByteOrderMarkAndCarriageReturnsChangeNothing) {
  const auto text =
      "\xEF\xBB\xBF\r\n[\r\n" + kernel("a", 1) + "\r\n,\r\n" + kernel("b", 5) + "]\r\n";
  EXPECT_EQ(read(text).ops.size(), 2);
  EXPECT_TRUE(read(document("")).ops.empty());
}

TEST_F(Kineto, OddTextIsReadAlikeInEveryChunk) {
  const struct {
    std::string_view written, meant, args;
  } cases[] = {
      {R"(a},{\"ph\": \"X\"},{b)", R"(a},{"ph": "X"},{b)"},
      {"k", "k", R"("list": [{"a": 1}, {"b": [{}, {}]}, {"c": 3}], )"},
      {R"(\u00e9 \ud83d\ude00 \\)", "\xC3\xA9 \xF0\x9F\x98\x80 \\"},
      // The rest are not JSON, but Kineto has written them.
      {R"(say "hi", "you")", R"(say "hi", "you")"},
      {R"(5" nail)", R"(5" nail)"},
      {R"({"step": 1})", R"({"step": 1})"},
      {"two\nlines\x01", "two\nlines\x01"},
      {R"(C:\Users\umar\x.py)", R"(C:\Users\umar\x.py)"},
      {R"(\ud83d alone)", R"(\ud83d alone)"},
      {"caf\xE9!", "caf\xEF\xBF\xBD!"},
      {"k", "k", R"("a": N/A, "b": -inf, "c": , )"},
  };
  for (const auto& [written, meant, args] : cases) {
    for (const int period : {1, 700}) {
      const Trace trace = read(document(many_kernels(2100, period, written, args)));
      ASSERT_EQ(trace.ops.size(), 2100) << written;
      for (int i = 2; i <= 2100; ++i) {
        const GpuOp& op = trace.ops[i - 1];
        ASSERT_EQ(name_of(trace, op), i % period == 0 ? meant : "plain");
        ASSERT_EQ(op.correlation, i) << written;
        ASSERT_EQ(op.end_ns, i * 1000 + 2500) << written;
      }
    }
  }
}

TEST_F(Kineto, TheListMayEndInAChunkThatGoesOnWithOtherLists) {
  const auto others = many_kernels(2000, 1, "not an event", "");
  const auto text =
      fmt::format(R"({{"traceEvents": [{}], "other": [{}]}})", kernel("k", 1), others);
  EXPECT_EQ(read(text).ops.size(), 1);
}

TEST_F(Kineto, AnEventMayBeLongerThanAChunk) {
  const std::string name(400'000, 'n');
  EXPECT_EQ(read(document(many_kernels(4, 2, name, ""))).ops.size(), 4);
  EXPECT_TRUE(is_refused(file(document(kernel(std::string(import::kLimitEventBytes, 'n'), 1))),
                         "larger than the limit of 32.0 MB"));
}

TEST_F(Kineto, ACutAnywhereIsRefused) {
  const auto small = document(many_kernels(2, 2, R"(a\"b)", R"("grid": [1, 2, 3], )"));
  for (std::size_t size = 1; size < small.size(); ++size) {
    ASSERT_TRUE(is_refused(file(small.substr(0, size)), "cut short")) << size;
  }
  const auto large = document(many_kernels(3000, 1, "k", ""));
  std::mt19937 random(1);
  for (int i = 0; i < 20; ++i) {
    ASSERT_TRUE(is_refused(file(large.substr(0, 1 + random() % (large.size() - 1))), "cut short"));
  }
}

TEST_F(Kineto, DeepNestingIsRefusedWhereverItLies) {
  const auto deep = R"("x": )" + std::string(600, '[') + std::string(600, ']') + ", ";
  EXPECT_TRUE(is_refused(file(std::string(1'000'000, '[')), "nested too deeply"));
  EXPECT_TRUE(is_refused(file("{" + deep + R"("traceEvents": []})"), "nested too deeply"));
  const auto early = kernel("k", 1, deep) + "," + many_kernels(3000, 1, "k", "");
  EXPECT_TRUE(is_refused(file(document(early)), "nested too deeply"));
}

TEST_F(Kineto, WhatWouldLoseOrMisplaceAnEventIsRefused) {
  const std::pair<std::string, std::string_view> cases[] = {
      {document(R"({"ph": "X", "cat": "kernel", "name": "k", "ts": 1})"), R"(no usable "dur")"},
      {document(R"({"ph": "X", "cat": "kernel", "ts": NaN, "dur": 1})"), R"(no usable "ts")"},
      {document(R"({"ph": "X", "cat": "kernel", "ts": 9e15, "dur": 9e15})"), "out of range"},
      {document(R"({"ph": "X", "cat": "kernel", "ts": 1, "dur": 1e15})"), "over 100 days"},
      {document(R"({"ph": "X", "cat": "kernel", "ts": 1, "dur": 1, "pid": 70000})"), "device"},
      {document(kernel(R"(C:\dir\)", 1) + "," + kernel("k", 2)), "a string never ends"},
      {document(kernel("k", 1) + kernel("k", 2)), "expected ','"},
      {document(kernel("k", 1)) + document(kernel("k", 2)), "more text follows"},
      {"[1, 2]", "is not an event"},
      {R"({"benchmarks": []})", "traceEvents"},
      {R"({"schema_version": 1, "kind": "run", "kerf_version": "1"})", "a kerf report"},
  };
  for (const auto& [text, cause] : cases) EXPECT_TRUE(is_refused(file(text), cause)) << text;
}

TEST_F(Kineto, CounterModeIsNamedAsTheReasonForNoKernels) {
  const Trace trace = read(R"([{"ph": "X", "cat": "cuda_profiler_range", "ts": 1, "dur": 1}])");
  EXPECT_NE(trace.problems.at(0).find("counters"), std::string::npos);
}

}  // namespace
}  // namespace kerf::test
