#include <zlib.h>

#include <algorithm>

#include "reports/files.hpp"
#include "reports/json.hpp"
#include "reports/report_file.hpp"
#include "tests/import/support.hpp"

namespace kerf::test {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kTrace =
    R"({"traceEvents": [{"ph": "X", "cat": "kernel", "name": "k", "ts": 1, "dur": 2}]})";

fs::path gzipped(const fs::path& path, std::string_view text) {
  gzFile file = gzopen(path.c_str(), "wb");
  gzwrite(file, text.data(), text.size());
  gzclose(file);
  return path;
}

TEST(ReadTrace, TellsTheFormatByContentAndNotByName) {
  const Scratch scratch;
  EXPECT_EQ(read_trace(scratch.file("plain.sqlite", kTrace)).ops.size(), 1);
  EXPECT_EQ(read_trace(gzipped(scratch.path() / "packed.json", kTrace)).ops.size(), 1);
}

TEST(ReadTrace, NamesTheFileAndTheCause) {
  const Scratch scratch;
  EXPECT_TRUE(is_refused(scratch.path() / "absent.json", "No such file"));
  EXPECT_TRUE(is_refused(scratch.path(), "Is a directory"));
  EXPECT_TRUE(is_refused(scratch.file("a", ""), "empty"));
  EXPECT_TRUE(is_refused(scratch.file("a", " \r\n"), "empty"));
  EXPECT_TRUE(is_refused(scratch.file("a", "time,name\n1,k\n"), "not a trace"));
  EXPECT_TRUE(is_refused(scratch.file("a", "\xFF\xFE{"), "UTF-16"));
  EXPECT_TRUE(is_refused(gzipped(scratch.path() / "a", "SQLite format 3"), "gunzip"));
  const auto packed = gzipped(scratch.path() / "a", kTrace);
  std::string bytes = read_file(packed, 1000);
  fs::resize_file(packed, bytes.size() - 3);
  EXPECT_TRUE(is_refused(packed, "cut short"));
  bytes[bytes.size() - 6] ^= 1;
  EXPECT_TRUE(is_refused(scratch.file("a", bytes), "damaged"));
  fs::resize_file(scratch.file("a", kTrace), 600'000'000'000);
  EXPECT_TRUE(is_refused(scratch.path() / "a", "limit of 500 GB"));
}

TEST(ReadTrace, GivesTheCommandThatExportsANsightReport) {
  const Scratch scratch;
  const auto stem = scratch.path().string() + R"(/it'\''s)";
  EXPECT_TRUE(is_refused(
      scratch.file("it's.nsys-rep", "NVIDIA Tegra Profiler Report 2@3"),
      "nsys export --type sqlite --output '" + stem + ".sqlite' '" + stem + ".nsys-rep'"));
}

TEST(FindTraces, ListsEachTraceOnceAndKeepsDamagedOnes) {
  const Scratch scratch;
  const std::vector expected = {scratch.file("rank2.json", kTrace), scratch.file("rank3.json", ""),
                                scratch.file("rank10.json", kTrace.substr(0, 30))};
  gzipped(scratch.path() / "rank2.json.gz", kTrace);
  for (const auto& [name, text] : {std::pair("report.json", R"({"kerf_version": "1"})"),
                                   {"perfetto.json", R"({"kerfExport": 1, "traceEvents": []})"},
                                   {"config.json", "// comment\n{}"},
                                   {"redirected.json", ""},
                                   {"job.log", "[rank 0] done"}}) {
    (void)scratch.file(name, text);
  }
  EXPECT_EQ(find_traces({scratch.path(), scratch.path() / "." / "rank2.json"}), expected);
}

TEST(FindTraces, LooksInSubfoldersOnlyWhenAFolderHasNoTrace) {
  const Scratch scratch;
  fs::create_directory(scratch.path() / "traces");
  EXPECT_THROW(find_traces({scratch.path()}), InputError);
  const auto below = scratch.file("traces/a.json", kTrace);
  EXPECT_EQ(find_traces({scratch.path()}), std::vector{below});
  const auto beside = scratch.file("b.json", kTrace);
  EXPECT_EQ(find_traces({scratch.path()}), std::vector{beside});
}

/// The figures of one device, by a count that shares nothing with the analysis.
Json figures_of(std::vector<GpuOp> ops) {
  std::ranges::sort(ops, {}, &GpuOp::start_ns);
  std::int64_t busy = 0, largest_gap = 0, reached = ops.front().start_ns;
  for (const auto& op : ops) {
    largest_gap = std::max(largest_gap, op.start_ns - reached);
    busy += std::max(op.end_ns, reached) - std::max(op.start_ns, reached);
    reached = std::max(op.end_ns, reached);
  }
  return {{"kernels", std::ranges::count(ops, OpKind::kernel, &GpuOp::kind)},
          {"memcpys", std::ranges::count(ops, OpKind::memcpy, &GpuOp::kind)},
          {"memsets", std::ranges::count(ops, OpKind::memset, &GpuOp::kind)},
          {"busy_ns", busy},
          {"span_ns", reached - ops.front().start_ns},
          {"largest_gap_ns", largest_gap}};
}

TEST(ReadTrace, PublicTracesMatchTheirExpectedFiguresToTheNanosecond) {
  KERF_REQUIRE_SHARED();
  const auto folder = shared_file("data/public");
  const Json all = parse_json(read_file(folder / "expected.json", 1 << 20), "expected.json");
  for (const auto& [name, expected] : all.items()) {
    if (expected["format"] != "kineto" && expected["format"] != "nsys") continue;
    std::map<std::string, std::vector<GpuOp>> devices;
    const Trace trace = read_trace(folder / name);
    for (const auto& op : trace.ops) devices[std::to_string(op.device)].push_back(op);
    ASSERT_EQ(devices.size(), expected["devices"].size()) << name;
    for (const auto& [device, ops] : devices) {
      const Json figures = figures_of(ops);
      for (const auto& [figure, value] : figures.items()) {
        EXPECT_EQ(value, expected["devices"].at(device)[figure]) << name << ' ' << figure;
      }
    }
  }
}

}  // namespace
}  // namespace kerf::test
