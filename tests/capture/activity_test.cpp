#include <gtest/gtest.h>

#include "harness/capture/activity_records.hpp"
#include "harness/capture/api_names.hpp"
#include "harness/capture/cubin.hpp"
#include "harness/capture/window.hpp"
#include "harness/trace/trace_file.hpp"
#include "reports/files.hpp"
#include "tests/support/paths.hpp"

namespace kerf::capture {
namespace {

cudaOccDeviceProp h100() {
  cudaOccDeviceProp limits;
  limits.computeMajor = 9;
  limits.maxThreadsPerBlock = 1024;
  limits.maxThreadsPerMultiprocessor = 2048;
  limits.regsPerBlock = limits.regsPerMultiprocessor = 65536;
  limits.warpSize = 32;
  limits.sharedMemPerBlock = 48 << 10;
  limits.sharedMemPerMultiprocessor = 228 << 10;
  limits.sharedMemPerBlockOptin = 227 << 10;
  limits.reservedSharedMemPerBlock = 1 << 10;
  limits.numSms = 132;
  return limits;
}

CUpti_ActivityKernel9 kernel(const char* name, int threads, int registers, int shared_bytes = 0) {
  CUpti_ActivityKernel9 record{};
  record.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  record.name = name;
  record.start = 1000;
  record.end = 1500;
  record.correlationId = 7;
  record.gridX = 10;
  record.blockX = threads;
  record.gridY = record.gridZ = record.blockY = record.blockZ = 1;
  record.registersPerThread = registers;
  record.dynamicSharedMemory = shared_bytes;
  return record;
}

class Activity : public testing::Test {
 protected:
  Activity() { catalog_.add_device(0, h100()); }

  Trace trace_of(const auto&... records) {
    ActivityTranslator translator(catalog_, launched_,
                                  {{{CUPTI_ACTIVITY_KIND_RUNTIME, 211}, "cudaLaunchKernel"}}, 0);
    trace_file::Writer writer({});
    (translator.translate(reinterpret_cast<const CUpti_Activity&>(records), writer), ...);
    return read_trace_file(scratch_.file("made-up.kerf", writer.take()));
  }

  KernelCatalog catalog_;
  LaunchedNames launched_;
  test::Scratch scratch_;
};

TEST_F(Activity, LaunchesOfOneShapeShareItsDescription) {
  const Trace trace = trace_of(kernel("a", 256, 32), kernel("a", 256, 32), kernel("a", 128, 32));
  ASSERT_EQ(trace.ops.size(), 3U);
  EXPECT_EQ(trace.launches.size(), 2U);
  EXPECT_EQ(trace.ops[0].launch, trace.ops[1].launch);
  EXPECT_EQ((*trace.names)[trace.ops[2].name], "a");
  EXPECT_EQ(trace.ops[2].end_ns - trace.ops[2].start_ns, 500);
  EXPECT_EQ(trace.launches[1].block, (std::array<std::int64_t, 3>{128, 1, 1}));
}

TEST_F(Activity, OccupancyNamesItsLimiter) {
  const Trace trace = trace_of(kernel("a", 256, 32), kernel("b", 256, 128),
                               kernel("c", 256, 32, 100 << 10), kernel("d", 32, 32));
  const std::vector<std::pair<double, std::string>> expected = {
      {1, "warps"}, {0.25, "registers"}, {0.25, "shared_memory"}, {0.5, "blocks"}};
  for (std::size_t i = 0; i < expected.size(); ++i) {
    EXPECT_EQ(trace.launches.at(i).theoretical_occupancy, expected[i].first) << i;
    EXPECT_EQ(trace.launches.at(i).occupancy_limiter, expected[i].second) << i;
  }
}

TEST_F(Activity, OccupancyOnAnUnknownGpuIsUnmeasured) {
  auto future = h100();
  future.computeMajor = 99;
  catalog_.add_device(1, future);
  auto record = kernel("a", 256, 32);
  record.deviceId = 1;
  EXPECT_EQ(trace_of(record).launches.at(0).theoretical_occupancy, std::nullopt);
}

TEST_F(Activity, LocalMemoryIsTheCodesAndUnknownWhereNamesakesDiffer) {
  catalog_.add_kernel({.name = "tuned", .registers = 40, .local_bytes = 800});
  catalog_.add_kernel({.name = "tuned", .registers = 255, .local_bytes = 16});
  catalog_.add_kernel({.name = "tuned", .registers = 255, .local_bytes = 64});
  const Trace trace =
      trace_of(kernel("tuned", 32, 40), kernel("tuned", 32, 255), kernel("x", 32, 40));
  EXPECT_EQ(trace.launches.at(0).local_bytes, 800);
  EXPECT_EQ(trace.launches.at(1).local_bytes, std::nullopt);
  EXPECT_EQ(trace.launches.at(2).local_bytes, std::nullopt);
}

TEST_F(Activity, TheDriversNameForAKernelGoesBeforeCuptis) {
  launched_.note(7, "fft<double>");
  auto other = kernel("scale", 32, 16);
  other.correlationId = 7 + (1 << 18);
  const Trace trace = trace_of(kernel("fft<float>", 32, 16), other);
  EXPECT_EQ((*trace.names)[trace.ops.at(0).name], "fft<double>");
  EXPECT_EQ((*trace.names)[trace.ops.at(1).name], "scale");
}

TEST_F(Activity, AnUntimedKernelKeepsItsZeroStamps) {
  auto record = kernel(nullptr, 32, 16);
  record.start = record.end = 0;
  const GpuOp op = trace_of(record).ops.at(0);
  EXPECT_EQ(op.start_ns, 0);
  EXPECT_EQ(op.end_ns, 0);
}

TEST_F(Activity, CopiesHaveADirectionAndTheHostsKindOfMemory) {
  const auto copy = [](std::uint8_t kind, std::uint8_t source, std::uint8_t destination) {
    return CUpti_ActivityMemcpy5{.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                                 .copyKind = kind,
                                 .srcKind = source,
                                 .dstKind = destination,
                                 .bytes = 5'000'000'000,
                                 .start = 1,
                                 .end = 2};
  };
  const Trace trace =
      trace_of(copy(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE,
                    CUPTI_ACTIVITY_MEMORY_KIND_DEVICE),
               copy(CUPTI_ACTIVITY_MEMCPY_KIND_ATOH, CUPTI_ACTIVITY_MEMORY_KIND_ARRAY,
                    CUPTI_ACTIVITY_MEMORY_KIND_PINNED));
  EXPECT_EQ(trace.ops.at(0).direction, Direction::h2d);
  EXPECT_EQ(trace.ops.at(0).memory, MemoryKind::pageable);
  EXPECT_EQ(trace.ops.at(0).bytes, 5'000'000'000);
  EXPECT_EQ(trace.ops.at(1).direction, Direction::d2h);
  EXPECT_EQ(trace.ops.at(1).memory, MemoryKind::pinned);
}

TEST_F(Activity, MigrationsAreCopiesAndFaultsAreNot) {
  const auto counter = [](CUpti_ActivityUnifiedMemoryCounterKind kind) {
    return CUpti_ActivityUnifiedMemoryCounter2{.kind = CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER,
                                               .counterKind = kind,
                                               .value = 4096,
                                               .start = 1,
                                               .end = 2,
                                               .srcId = 3,
                                               .dstId = 0};
  };
  const Trace trace =
      trace_of(counter(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT),
               counter(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH));
  ASSERT_EQ(trace.ops.size(), 1U);
  EXPECT_EQ(trace.ops[0].memory, MemoryKind::managed);
  EXPECT_EQ(trace.ops[0].direction, Direction::d2h);
  EXPECT_EQ(trace.ops[0].device, 3);
  EXPECT_EQ(trace.ops[0].bytes, 4096);
}

TEST_F(Activity, OnlyDeviceMemoryCountsAsAllocated) {
  const auto memory = [](CUpti_ActivityMemoryOperationType operation,
                         CUpti_ActivityMemoryKind kind) {
    return CUpti_ActivityMemory4{.kind = CUPTI_ACTIVITY_KIND_MEMORY2,
                                 .memoryOperationType = operation,
                                 .memoryKind = kind,
                                 .bytes = 100,
                                 .timestamp = 5};
  };
  const Trace trace = trace_of(
      memory(CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE),
      memory(CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION, CUPTI_ACTIVITY_MEMORY_KIND_PINNED),
      memory(CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE));
  ASSERT_EQ(trace.allocations.size(), 2U);
  EXPECT_EQ(trace.allocations[0].bytes, 100);
  EXPECT_EQ(trace.allocations[1].bytes, -100);
}

TEST_F(Activity, CallsAndOverheadsKeepTheirThread) {
  const CUpti_ActivityAPI call = {.kind = CUPTI_ACTIVITY_KIND_RUNTIME,
                                  .cbid = 211,
                                  .start = 10,
                                  .end = 20,
                                  .threadId = 99,
                                  .correlationId = 7};
  CUpti_ActivityOverhead3 loading = {.kind = CUPTI_ACTIVITY_KIND_OVERHEAD,
                                     .overheadKind = CUPTI_ACTIVITY_OVERHEAD_LAZY_FUNCTION_LOADING,
                                     .objectKind = CUPTI_ACTIVITY_OBJECT_THREAD,
                                     .start = 11,
                                     .end = 19};
  loading.objectId.pt.threadId = 99;
  const Trace trace = trace_of(call, loading);
  EXPECT_EQ((*trace.names)[trace.calls.at(0).name], "cudaLaunchKernel");
  EXPECT_EQ(trace.calls.at(0).thread, 99U);
  EXPECT_EQ(trace.overheads.at(0).kind, OverheadKind::module_loading);
  EXPECT_EQ(trace.overheads.at(0).thread, 99U);
}

TEST(ApiNames, OnlyCallsThatMatterAreTraced) {
  for (const char* name :
       {"cudaLaunchKernelExC", "cuGraphLaunch", "cudaMemcpy2DAsync", "cuMemAlloc",
        "cudaMallocAsync", "cudaStreamWaitEvent", "cuStreamBeginCapture"}) {
    EXPECT_TRUE(is_worth_tracing(name)) << name;
  }
  for (const char* name :
       {"cudaGetDevice", "cudaStreamIsCapturing", "cudaEventQuery", "cudaGraphAddMemcpyNode"}) {
    EXPECT_FALSE(is_worth_tracing(name)) << name;
  }
}

TEST(Cubin, GivesEachKernelsWholeStackAndOnlyTrueParents) {
  const std::string cubin = read_file(KERF_CUBIN, 1 << 26);
  std::map<std::string_view, KernelCode> kernels;
  for (const auto& code : kernels_in(cubin)) kernels[code.name] = code;
  EXPECT_EQ(kernels.at("_Z5childPi").local_bytes, 0);
  EXPECT_GE(kernels.at("_Z6callerPi").local_bytes, (200 + 50) * 4);
  EXPECT_GT(kernels.at("_Z6callerPi").registers, 0);
  EXPECT_TRUE(kernels.at("_Z6parentPi").launches_children);
  EXPECT_FALSE(kernels.at("_Z6callerPi").launches_children);
  EXPECT_FALSE(kernels.contains("_Z5spawnPi"));
  for (std::size_t size = 0; size < cubin.size(); size += 4099) {
    EXPECT_LE(kernels_in(cubin.substr(0, size)).size(), kernels.size());
  }
}

TEST(Window, IsOpenWhereEveryConditionHolds) {
  Window window({.range = "step", .profiler_api = true, .delay_ns = 10, .duration_ns = 20}, 100);
  window.range_opened();
  EXPECT_FALSE(window.is_open(115));
  window.set_profiler(true);
  EXPECT_FALSE(window.is_open(109));
  EXPECT_TRUE(window.is_open(110));
  EXPECT_FALSE(window.is_open(130));
  EXPECT_EQ(window.next_change_ns(115), 130);
  window.range_opened();
  window.range_closed();
  EXPECT_TRUE(window.is_open(115));
  EXPECT_EQ(window.range_openings(), 1);
  window.range_closed();
  EXPECT_FALSE(window.is_open(115));
}

}  // namespace
}  // namespace kerf::capture
