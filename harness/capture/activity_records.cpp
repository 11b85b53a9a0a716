#include "harness/capture/activity_records.hpp"

#include <algorithm>
#include <cstdlib>

namespace kerf::capture {
namespace {

// Shapes that never repeat must not make memory grow. A forgotten one is just written again.
constexpr std::size_t kRememberedLaunches = 1 << 15;

template <typename Record>
const Record& as(const CUpti_Activity& record) {
  return reinterpret_cast<const Record&>(record);
}

Direction direction_of(std::uint8_t copy_kind) {
  switch (copy_kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
      return Direction::h2d;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
      return Direction::d2h;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
      return Direction::d2d;
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
      return Direction::p2p;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
      return Direction::h2h;
    default:
      return Direction::unknown;
  }
}

/// A copy that the program makes of managed memory is no migration, so it is not `managed`.
MemoryKind memory_of(std::uint8_t source, std::uint8_t destination) {
  const auto either = [&](auto kind) { return source == kind || destination == kind; };
  if (either(CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE)) return MemoryKind::pageable;
  if (either(CUPTI_ACTIVITY_MEMORY_KIND_PINNED)) return MemoryKind::pinned;
  return either(CUPTI_ACTIVITY_MEMORY_KIND_UNKNOWN) ? MemoryKind::unknown : MemoryKind::device;
}

OverheadKind overhead_of(CUpti_ActivityOverheadKind kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_OVERHEAD_DRIVER_COMPILER:
      return OverheadKind::compilation;
    case CUPTI_ACTIVITY_OVERHEAD_RUNTIME_TRIGGERED_MODULE_LOADING:
    case CUPTI_ACTIVITY_OVERHEAD_LAZY_FUNCTION_LOADING:
      return OverheadKind::module_loading;
    case CUPTI_ACTIVITY_OVERHEAD_COMMAND_BUFFER_FULL:
      return OverheadKind::queue_full;
    default:
      return OverheadKind::profiler;
  }
}

}  // namespace

/// 0 stays 0: it marks a record that CUPTI could not time.
std::int64_t ActivityTranslator::time_of(std::uint64_t stamp) {
  if (stamp == 0 || stamp >= std::uint64_t{1} << 61) return 0;
  const std::int64_t time_ns = static_cast<std::int64_t>(stamp) + clock_offset_ns_;
  latest_ns_ = std::max(latest_ns_, time_ns);
  return time_ns;
}

GpuOp ActivityTranslator::op_of(const auto& record, OpKind kind) {
  return {.start_ns = time_of(record.start),
          .end_ns = time_of(record.end),
          .correlation = record.correlationId,
          .stream = record.streamId,
          .device = static_cast<std::uint16_t>(record.deviceId),
          .kind = kind};
}

GpuOp ActivityTranslator::copy_of(const auto& record) {
  GpuOp op = op_of(record, OpKind::memcpy);
  op.bytes = static_cast<std::int64_t>(record.bytes);
  op.direction = direction_of(record.copyKind);
  op.memory = memory_of(record.srcKind, record.dstKind);
  return op;
}

void ActivityTranslator::translate(const CUpti_Activity& record, trace_file::Writer& writer) {
  switch (record.kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      return add_kernel(record, writer);
    case CUPTI_ACTIVITY_KIND_RUNTIME:
    case CUPTI_ACTIVITY_KIND_DRIVER:
      return add_call(record, writer);
    case CUPTI_ACTIVITY_KIND_MEMCPY:
      return writer.add(copy_of(as<CUpti_ActivityMemcpy5>(record)));
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      return writer.add(copy_of(as<CUpti_ActivityMemcpyPtoP4>(record)));
    case CUPTI_ACTIVITY_KIND_MEMSET: {
      GpuOp op = op_of(as<CUpti_ActivityMemset4>(record), OpKind::memset);
      op.bytes = static_cast<std::int64_t>(as<CUpti_ActivityMemset4>(record).bytes);
      return writer.add(op);
    }
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
      return add_migration(record, writer);
    case CUPTI_ACTIVITY_KIND_MEMORY2:
      return add_allocation(record, writer);
    case CUPTI_ACTIVITY_KIND_OVERHEAD:
      return add_overhead(record, writer);
    default:
      return;
  }
}

void ActivityTranslator::add_kernel(const CUpti_Activity& record, trace_file::Writer& writer) {
  const auto& kernel = as<CUpti_ActivityKernel9>(record);
  const std::string_view name =
      launched_.find(kernel.correlationId).value_or(kernel.name != nullptr ? kernel.name : "");
  GpuOp op = op_of(kernel, OpKind::kernel);
  op.name = writer.name(name);
  const LaunchRequest request = {.device = op.device,
                                 .grid = {kernel.gridX, kernel.gridY, kernel.gridZ},
                                 .block = {kernel.blockX, kernel.blockY, kernel.blockZ},
                                 .registers = kernel.registersPerThread,
                                 .static_shared_bytes = kernel.staticSharedMemory,
                                 .dynamic_shared_bytes = kernel.dynamicSharedMemory,
                                 .carveout = kernel.isSharedMemoryCarveoutRequested != 0
                                                 ? kernel.sharedMemoryCarveoutRequested
                                                 : int{SHAREDMEM_CARVEOUT_DEFAULT},
                                 .cache_preference = kernel.cacheConfig.config.requested};
  if (launches_.size() == kRememberedLaunches) launches_.clear();
  const auto [known, is_new] = launches_.try_emplace({op.name, request});
  if (is_new) known->second = writer.launch(catalog_.describe(name, request));
  op.launch = known->second;
  writer.add(op);
}

void ActivityTranslator::add_migration(const CUpti_Activity& record, trace_file::Writer& writer) {
  const auto& counter = as<CUpti_ActivityUnifiedMemoryCounter2>(record);
  Direction direction{};
  switch (counter.counterKind) {
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD:
      direction = Direction::h2d;
      break;
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH:
      direction = Direction::d2h;
      break;
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD:
      direction = Direction::p2p;
      break;
    default:
      return;  // The value of a fault is not bytes.
  }
  const std::uint32_t device = direction == Direction::d2h ? counter.srcId : counter.dstId;
  writer.add(GpuOp{.start_ns = time_of(counter.start),
                   .end_ns = time_of(counter.end),
                   .bytes = static_cast<std::int64_t>(counter.value),
                   .device = static_cast<std::uint16_t>(device),
                   .kind = OpKind::memcpy,
                   .direction = direction,
                   .memory = MemoryKind::managed});
}

void ActivityTranslator::add_call(const CUpti_Activity& record, trace_file::Writer& writer) {
  const auto& call = as<CUpti_ActivityAPI>(record);
  const auto name = api_names_.find({CUpti_ActivityKind{call.kind}, CUpti_CallbackId{call.cbid}});
  if (name == api_names_.end() || call.start == 0 || call.end == 0) return;
  writer.add(ApiCall{.start_ns = time_of(call.start),
                     .end_ns = time_of(call.end),
                     .correlation = call.correlationId,
                     .name = writer.name(name->second),
                     .thread = call.threadId});
}

void ActivityTranslator::add_allocation(const CUpti_Activity& record, trace_file::Writer& writer) {
  const auto& memory = as<CUpti_ActivityMemory4>(record);
  // Managed memory may be larger than the device, and need never reach it.
  if (memory.memoryKind != CUPTI_ACTIVITY_MEMORY_KIND_DEVICE &&
      memory.memoryKind != CUPTI_ACTIVITY_MEMORY_KIND_ARRAY) {
    return;
  }
  const auto bytes = static_cast<std::int64_t>(memory.bytes);
  const bool taken = memory.memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION;
  writer.add(Allocation{.time_ns = time_of(memory.timestamp),
                        .bytes = taken ? bytes : -bytes,
                        .device = static_cast<std::uint16_t>(memory.deviceId)});
}

void ActivityTranslator::add_overhead(const CUpti_Activity& record, trace_file::Writer& writer) {
  const auto& overhead = as<CUpti_ActivityOverhead3>(record);
  std::free(overhead.overheadData);  // CUPTI leaves this to its client.
  if (overhead.start == 0 || overhead.end < overhead.start) return;
  const bool of_thread = overhead.objectKind == CUPTI_ACTIVITY_OBJECT_THREAD;
  writer.add(Overhead{.start_ns = time_of(overhead.start),
                      .end_ns = time_of(overhead.end),
                      .thread = of_thread ? overhead.objectId.pt.threadId : kNone,
                      .kind = overhead_of(overhead.overheadKind)});
}

}  // namespace kerf::capture
