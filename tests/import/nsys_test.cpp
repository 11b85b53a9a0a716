#include <sqlite3.h>

#include "tests/import/support.hpp"

namespace kerf::test {
namespace {

// Global ids: 0x0A000000 is process 10, and 0x0A00000B its thread 11.
constexpr const char* kTwoProcesses = R"(
  CREATE TABLE StringIds(id INTEGER PRIMARY KEY, value);
  INSERT INTO StringIds VALUES (1, 'k(int)'), (2, 'cudaLaunchKernel_v7000'), (3, 'cuLaunchKernel'),
    (4, 'HOME=/home/secret'), (5, CAST(x'6361FF' AS TEXT));
  CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(newColumn, end, start, deviceId, streamId, correlationId,
    globalPid, demangledName);
  INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (0, 30, 20, 0, 7, 1, 0x0A000000, 1),
    (0, 60, 40, 0, 7, 1, 0x14000000, 1), (0, 0, 0, 0, 7, 2, 0x14000000, 1);
  CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, end, globalTid, correlationId, nameId);
  INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (11, 14, 0x0A00000B, 1, 3),
    (10, 15, 0x0A00000B, 1, 2), (12, 13, 0x14000015, 1, 2);)";

class Nsys : public testing::Test {
 protected:
  std::filesystem::path file(const std::string& sql) {
    auto path = scratch_.path() / "report.sqlite";
    sqlite3* database = nullptr;
    sqlite3_open(path.c_str(), &database);
    const auto script = "PRAGMA synchronous = OFF;" + sql;
    EXPECT_EQ(sqlite3_exec(database, script.c_str(), nullptr, nullptr, nullptr), SQLITE_OK)
        << sqlite3_errmsg(database);
    sqlite3_close(database);
    return path;
  }
  Trace read_with(const std::string& sql) { return read_trace(file(kTwoProcesses + sql)); }

 private:
  Scratch scratch_;
};

TEST_F(Nsys, CorrelationsThatCollideStayWithTheirProcesses) {
  const Trace trace = read_with(R"(CREATE TABLE TARGET_INFO_SESSION_START_TIME(utcEpochNs);
                                   INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (1000);)");
  ASSERT_EQ(trace.ops.size(), 3);
  EXPECT_EQ(trace.ops[0].start_ns, 1020);
  EXPECT_EQ(trace.ops[2].start_ns, 0);
  EXPECT_EQ(trace.processes.at(trace.ops[1].process).pid, 20);
  EXPECT_EQ(trace.launches.at(trace.ops[0].launch), Launch{});
  ASSERT_EQ(trace.calls.size(), 2);
  EXPECT_EQ(trace.calls[0].start_ns, 1010);
  EXPECT_EQ(trace.calls[0].thread, 11);
  EXPECT_EQ(name_of(trace, trace.calls[0]), "cudaLaunchKernel");
  EXPECT_EQ(trace.calls[1].process, trace.ops[1].process);
}

TEST_F(Nsys, TheEnvironmentIsNeverRead) {
  const Trace trace = read_with("");
  for (NameId id = 0; id < trace.names->size(); ++id) {
    EXPECT_FALSE((*trace.names)[id].starts_with("HOME"));
  }
}

TEST_F(Nsys, ReadsWholeGraphsCopiesAndMigrations) {
  const Trace trace = read_with(R"(
    CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE(start, end, deviceId, globalPid, correlationId);
    INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (100, 200, 0, 0x0A000000, 9);
    CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY(start, end, bytes, copyKind, srcKind, dstKind);
    INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (1, 2, 8, 1, 0, 2), (1, 2, 8, 2, 2, 1),
      (1, 2, 8, 11, NULL, NULL), (1, 2, NULL, 99, -1, 99);)");
  ASSERT_EQ(trace.ops.size(), 8);
  EXPECT_EQ(trace.ops[3].memory, MemoryKind::pageable);
  EXPECT_EQ(trace.ops[4].memory, MemoryKind::pinned);
  EXPECT_EQ(trace.ops[4].direction, Direction::d2h);
  EXPECT_EQ(trace.ops[5].memory, MemoryKind::managed);
  EXPECT_EQ(trace.ops[6].direction, Direction::unknown);
  EXPECT_EQ(trace.ops[6].bytes, -1);
  EXPECT_EQ(trace.ops[7].kind, OpKind::graph);
  EXPECT_EQ(trace.ops[7].end_ns, 200);
}

TEST_F(Nsys, ReadsBothKindsOfRangeAndClosesAnOpenOne) {
  const Trace trace = read_with(R"(
    CREATE TABLE NVTX_EVENTS(start, end, eventType, text, textId, globalTid, domainId);
    INSERT INTO NVTX_EVENTS VALUES (1, NULL, 59, 'open', NULL, 0x0A00000B, 0),
      (2, 9, 60, NULL, 5, 0x0A00000B, 1), (3, NULL, 34, 'mark', NULL, 0x0A00000B, 0),
      (0, NULL, 75, 'MPI', NULL, 0x0A00000B, 1), (0, NULL, 39, 'MPI Rank 3', NULL, 0x0A00000B, 0);)");
  ASSERT_EQ(trace.ranges.size(), 2);
  EXPECT_EQ(trace.ranges[0].end_ns, 60);
  EXPECT_EQ(trace.ranges[1].kind, RangeKind::free);
  EXPECT_EQ(name_of(trace, trace.ranges[1]), "ca\xEF\xBF\xBD");
  EXPECT_EQ((*trace.names)[trace.ranges[1].domain], "MPI");
  EXPECT_EQ(trace.processes.at(0).rank, 3);
}

TEST_F(Nsys, RanksThatEachSeeTheirOwnGpuAsDeviceZeroDoNotShareIt) {
  const Trace trace = read_with(R"(
    CREATE TABLE TARGET_INFO_CUDA_DEVICE(gpuId, cudaId, pid);
    INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (2, 0, 10), (3, 0, 20);
    CREATE TABLE TARGET_INFO_GPU(id, name, uuid);
    INSERT INTO TARGET_INFO_GPU VALUES (0, 'idle', 'a'), (2, 'left', 'b'), (3, 'right', 'c');)");
  EXPECT_EQ(trace.ops[0].device, 2);
  EXPECT_EQ(trace.ops[1].device, 3);
  ASSERT_EQ(trace.devices.size(), 2);
  EXPECT_EQ(trace.devices[1].gpu.name, "right");
  EXPECT_NE(trace.devices[0].identity, trace.devices[1].identity);
}

TEST_F(Nsys, MpiCallsBecomeRangesAndAWaitForSeveralRequestsCountsOnce) {
  const Trace trace = read_with(R"(
    INSERT INTO StringIds VALUES (6, 'MPI_Allreduce'), (7, 'MPI_Waitall');
    CREATE TABLE MPI_COLLECTIVES_EVENTS(start, end, globalTid, textId, size);
    INSERT INTO MPI_COLLECTIVES_EVENTS VALUES (70, 80, 0x0A00000B, 6, 8), (70, 85, 0x1400000B, 6, 8);
    CREATE TABLE MPI_START_WAIT_EVENTS(start, end, globalTid, textId, requestHandle);
    INSERT INTO MPI_START_WAIT_EVENTS VALUES (90, 99, 0x0A00000B, 7, 1), (90, 99, 0x0A00000B, 7, 2);
    CREATE TABLE MPI_RANKS(globalTid, rank);
    INSERT INTO MPI_RANKS VALUES (0x0A00000B, 1), (0x1400000B, 0);)");
  ASSERT_EQ(trace.ranges.size(), 3);
  EXPECT_EQ(name_of(trace, trace.ranges[1]), "MPI_Allreduce");
  EXPECT_EQ(trace.ranges[1].end_ns, 85);
  EXPECT_EQ(trace.processes.at(trace.ranges[1].process).rank, 0);
  EXPECT_EQ(name_of(trace, trace.ranges[2]), "MPI_Waitall");
  EXPECT_EQ((*trace.names)[trace.ranges[2].domain], "MPI");
  EXPECT_EQ(trace.ranges[2].thread, 11);
  EXPECT_EQ(trace.processes.at(trace.ranges[2].process).rank, 1);
}

TEST_F(Nsys, OnlyDeviceMemoryIsAnAllocationAndFreeingGivesItBack) {
  // The kinds are device, pinned, managed and device.
  const Trace trace = read_with(R"(
    CREATE TABLE TARGET_INFO_SESSION_START_TIME(utcEpochNs);
    INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (1000);
    CREATE TABLE CUDA_GPU_MEMORY_USAGE_EVENTS(start, globalPid, deviceId, bytes, memKind,
      memoryOperationType);
    INSERT INTO CUDA_GPU_MEMORY_USAGE_EVENTS VALUES (1, 0x14000000, 1, 5000000000, 2, 0),
      (2, 0x14000000, 1, 64, 1, 0), (3, 0x14000000, 1, 64, 4, 0),
      (4, 0x14000000, 1, 5000000000, 2, 1);)");
  ASSERT_EQ(trace.allocations.size(), 2);
  EXPECT_EQ(trace.allocations[0].bytes, 5'000'000'000);
  EXPECT_EQ(trace.allocations[0].device, 1);
  EXPECT_EQ(trace.processes.at(trace.allocations[0].process).pid, 20);
  EXPECT_EQ(trace.allocations[1].bytes, -5'000'000'000);
  EXPECT_EQ(trace.allocations[1].time_ns, 1004);
}

TEST_F(Nsys, ACutFileIsRefused) {
  const auto path = file(kTwoProcesses);
  for (const std::uintmax_t lost : {10, 4086, 9000}) {
    std::filesystem::resize_file(path, std::filesystem::file_size(path) - lost);
    EXPECT_TRUE(is_refused(path, "cut short")) << lost;
  }
}

TEST_F(Nsys, OtherDatabasesAreRefused) {
  EXPECT_TRUE(is_refused(file("CREATE TABLE people(name)"), "not an export of Nsight Systems"));
  EXPECT_TRUE(is_refused(file("CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start)"), "no column"));
}

}  // namespace
}  // namespace kerf::test
