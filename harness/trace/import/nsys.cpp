#include "harness/trace/import/nsys.hpp"

#include <algorithm>
#include <unordered_map>

#include "harness/trace/import/decimal.hpp"
#include "harness/trace/import/limits.hpp"
#include "harness/trace/import/nsys_devices.hpp"
#include "harness/trace/import/trace_builder.hpp"
#include "reports/error.hpp"

namespace kerf::import {
namespace {

// A global id holds the thread in bits 0-23, the process in bits 24-47 and the machine above.
constexpr int kIdBits = 24;
constexpr std::int64_t kIdMask = (1 << kIdBits) - 1;

enum NvtxEvent { kThreadName = 39, kPushPop = 59, kStartEnd = 60, kDomainName = 75 };

/// By CUPTI's numbers. Kinds 3 to 7 involve arrays; from kFirstMigration on, unified memory.
constexpr std::array kCopyDirections = {
    Direction::unknown, Direction::h2d, Direction::d2h, Direction::h2d, Direction::d2h,
    Direction::d2d,     Direction::d2d, Direction::d2d, Direction::d2d, Direction::h2h,
    Direction::p2p,     Direction::h2d, Direction::d2h, Direction::p2p};
constexpr std::int64_t kFirstMigration = 11;
constexpr std::array kMemoryKinds = {MemoryKind::pageable, MemoryKind::pinned,  MemoryKind::device,
                                     MemoryKind::device,   MemoryKind::unknown, MemoryKind::device};

template <class Kind, std::size_t Size>
Kind kind_numbered(const std::array<Kind, Size>& kinds, std::optional<std::int64_t> number) {
  return number >= 0 && number < std::ssize(kinds) ? kinds[*number] : Kind::unknown;
}

std::optional<std::array<std::int64_t, 3>> shape_at(const Rows& row, int column) {
  const std::array shape = {row[column], row[column + 1], row[column + 2]};
  return is_launch_shape(shape) ? std::optional(shape) : std::nullopt;
}

/// Every query for records starts with start, end and a global id.
class NsysReader {
 public:
  explicit NsysReader(const Database& database)
      : database_(database),
        devices_(database),
        strings_(database.select("StringIds", {"value", "id"}, 2, "id = ?")) {}

  Trace read() && {
    read_kernels();
    read_copies();
    read_other_ops();
    read_calls();
    read_overheads();
    read_nvtx();
    read_mpi();
    read_allocations();
    read_session();
    Rows start = database_.select("TARGET_INFO_SESSION_START_TIME", {"utcEpochNs"});
    return std::move(builder_).finish(start.next() ? start[0] : 0);
  }

 private:
  static Interval time_of(const Rows& row) { return {row[0], row[1]}; }
  static std::uint32_t thread_of(const Rows& row) { return row[2] & kIdMask; }

  ProcessId process_of(std::int64_t global_id) {
    auto& processes = builder_.trace().processes;
    const auto [entry, is_new] = process_ids_.try_emplace(global_id >> kIdBits, processes.size());
    if (is_new) {
      if (processes.size() > UINT16_MAX) throw InputError("more than the limit of 65536 processes");
      processes.push_back({.pid = (global_id >> kIdBits) & kIdMask});
    }
    return entry->second;
  }

  /// Looks up only the strings that records use: the rest hold the user's environment.
  NameId name_of(std::int64_t string_id) {
    const auto [entry, is_new] = name_ids_.try_emplace(string_id, 0);
    if (is_new) {
      strings_.restart(string_id);
      if (strings_.next()) entry->second = builder_.intern(strings_.text(0));
    }
    return entry->second;
  }

  const std::string& text_of(NameId name) { return (*builder_.trace().names)[name]; }

  /// From columns 2 to 5: globalPid, deviceId, streamId, correlationId.
  GpuOp op_of(const Rows& row, OpKind kind) {
    return {.correlation = static_cast<std::uint32_t>(row[5]),
            .stream = static_cast<std::uint32_t>(row[4]),
            .process = process_of(row[2]),
            .device = devices_.index((row[2] >> kIdBits) & kIdMask, row[3]),
            .kind = kind};
  }

  void read_kernels() {
    for (Rows row =
             database_.select("CUPTI_ACTIVITY_KIND_KERNEL",
                              {"start", "end", "globalPid", "deviceId", "streamId", "correlationId",
                               "demangledName", "shortName", "gridX", "gridY", "gridZ", "blockX",
                               "blockY", "blockZ", "registersPerThread", "staticSharedMemory",
                               "dynamicSharedMemory", "localMemoryPerThread"},
                              2);
         row.next();) {
      GpuOp op = op_of(row, OpKind::kernel);
      op.name = name_of(row[row.find(6) ? 6 : 7]);
      Launch launch{
          .grid = shape_at(row, 8), .block = shape_at(row, 11), .registers = row.find(14)};
      if (row.find(15)) launch.shared_bytes = (row[15] & UINT32_MAX) + (row[16] & UINT32_MAX);
      // CUPTI reports 0 here even for kernels that spill, so 0 says nothing.
      if (row[17] > 0) launch.local_bytes = row[17];
      op.launch = builder_.launch_id(launch);
      builder_.add(op, time_of(row));
    }
  }

  void read_copies() {
    for (Rows row = database_.select("CUPTI_ACTIVITY_KIND_MEMCPY",
                                     {"start", "end", "globalPid", "deviceId", "streamId",
                                      "correlationId", "bytes", "copyKind", "srcKind", "dstKind"},
                                     2);
         row.next();) {
      GpuOp op = op_of(row, OpKind::memcpy);
      op.bytes = row.find(6).value_or(-1);
      op.direction = kind_numbered(kCopyDirections, row[7]);
      op.memory = kind_numbered(kMemoryKinds, row.find(op.direction == Direction::d2h ? 9 : 8));
      if (op.direction != Direction::unknown && row[7] >= kFirstMigration) {
        op.memory = MemoryKind::managed;
      }
      builder_.add(op, time_of(row));
    }
  }

  void read_other_ops() {
    for (const auto& [table, kind] : {std::pair("CUPTI_ACTIVITY_KIND_MEMSET", OpKind::memset),
                                      {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", OpKind::graph}}) {
      for (Rows row = database_.select(
               table,
               {"start", "end", "globalPid", "deviceId", "streamId", "correlationId", "bytes"}, 2);
           row.next();) {
        GpuOp op = op_of(row, kind);
        op.bytes = row.find(6).value_or(-1);
        builder_.add(op, time_of(row));
      }
    }
  }

  void read_calls() {
    for (Rows row = database_.select("CUPTI_ACTIVITY_KIND_RUNTIME",
                                     {"start", "end", "globalTid", "correlationId", "nameId"}, 2);
         row.next();) {
      builder_.add(ApiCall{.correlation = static_cast<std::uint32_t>(row[3]),
                           .name = builder_.intern(api_name(text_of(name_of(row[4])))),
                           .thread = thread_of(row),
                           .process = process_of(row[2])},
                   time_of(row));
    }
  }

  void read_overheads() {
    for (const char* table : {"PROFILER_OVERHEAD", "CUPTI_ACTIVITY_KIND_OVERHEAD"}) {
      for (Rows row = database_.select(table, {"start", "end", "globalTid", "nameId"}, 2);
           row.next();) {
        const std::string& name = text_of(name_of(row[3]));
        const ProcessId id = process_of(row[2]);
        builder_.add(
            Overhead{.thread = thread_of(row) == 0 ? kNone : thread_of(row), .process = id},
            time_of(row), name);
        // These show that the session saw the process start and end, and was not a window in it.
        TraceProcess& process = builder_.trace().processes[id];
        if (name == "CUDA profiling initialization" && row[0] >= 0) process.start_ns = 0;
        if (name.ends_with("on process exit")) {
          process.end_ns = std::max(process.end_ns.value_or(row[1]), row[1]);
        }
      }
    }
  }

  void read_nvtx() {
    const auto select = [&](std::string_view condition) {
      return database_.select(
          "NVTX_EVENTS", {"start", "end", "globalTid", "eventType", "text", "textId", "domainId"},
          4, condition);
    };
    const auto name_in = [&](const Rows& row) {
      return row.find(5) ? name_of(row[5]) : builder_.intern(row.text(4));
    };
    std::map<std::pair<ProcessId, std::int64_t>, NameId> domains;
    for (Rows row = select("eventType IN (39, 75)"); row.next();) {
      const ProcessId process = process_of(row[2]);
      const NameId name = name_in(row);
      if (row[3] == kDomainName) domains[{process, row[6]}] = name;
      if (const std::string_view text = text_of(name);
          row[3] == kThreadName && text.starts_with("MPI Rank ")) {
        builder_.trace().processes[process].rank = parse_decimal(text.substr(9));
      }
    }
    const std::int64_t last_ns = last_time();
    for (Rows row = select("eventType IN (59, 60)"); row.next();) {
      const ProcessId process = process_of(row[2]);
      builder_.add(TraceRange{.name = name_in(row),
                              .domain = domains[{process, row[6]}],
                              .thread = thread_of(row),
                              .process = process,
                              .kind = row[3] == kPushPop ? RangeKind::nested : RangeKind::free},
                   {row[0], row.find(1).value_or(last_ns)});
    }
  }

  /// Where a range that was never closed ends.
  std::int64_t last_time() {
    std::int64_t last_ns = 0;
    for (const auto& op : builder_.trace().ops) last_ns = std::max(last_ns, op.end_ns);
    for (const auto& call : builder_.trace().calls) last_ns = std::max(last_ns, call.end_ns);
    return last_ns;
  }

  /// Older versions log MPI calls as NVTX ranges in the domain MPI. Newer ones read the same here.
  void read_mpi() {
    for (const char* table : {"MPI_P2P_EVENTS", "MPI_COLLECTIVES_EVENTS", "MPI_START_WAIT_EVENTS",
                              "MPI_OTHER_EVENTS"}) {
      TraceRange previous;
      // A wait for several requests has a row for each.
      for (Rows row = database_.select(table, {"start", "end", "globalTid", "textId"});
           row.next();) {
        const TraceRange range{.start_ns = row[0],
                               .name = name_of(row[3]),
                               .domain = builder_.intern("MPI"),
                               .thread = thread_of(row),
                               .process = process_of(row[2])};
        const bool repeats = range.start_ns == previous.start_ns &&
                             range.thread == previous.thread && range.process == previous.process;
        if (!repeats) builder_.add(range, time_of(row));
        previous = range;
      }
    }
    for (Rows row = database_.select("MPI_RANKS", {"globalTid", "rank"}); row.next();) {
      const ProcessId process = process_of(row[0]);
      builder_.trace().processes[process].rank = row.find(1);
    }
  }

  void read_allocations() {
    for (Rows row = database_.select(
             "CUDA_GPU_MEMORY_USAGE_EVENTS",
             {"start", "bytes", "globalPid", "deviceId", "memKind", "memoryOperationType"});
         row.next();) {
      if (kind_numbered(kMemoryKinds, row.find(4)) != MemoryKind::device || row[1] < 0) continue;
      builder_.add(Allocation{.time_ns = row[0],
                              .bytes = row[5] == 0 ? row[1] : -row[1],
                              .process = process_of(row[2]),
                              .device = devices_.index((row[2] >> kIdBits) & kIdMask, row[3])});
    }
  }

  void read_session() {
    Trace& trace = builder_.trace();
    trace.devices = devices_.describe(database_);
    for (Rows row = database_.select("TARGET_INFO_SYSTEM_ENV", {"name", "value"}); row.next();) {
      if (row.text(0) == "NvDriverVersion" && row[1] > 0) trace.driver = row.text(1);
    }
    if (trace.ops.empty() && trace.calls.empty()) {
      trace.problems.emplace_back(
          "Nsight Systems recorded no CUDA events: record with `nsys profile --trace=cuda,nvtx`");
    }
    for (Rows row = database_.select("DIAGNOSTIC_EVENT", {"text"}); row.next();) {
      if (row.text(0).starts_with("Not all CUDA events") && trace.problems.empty()) {
        trace.problems.emplace_back("Nsight Systems warns that it may have missed CUDA events");
      }
    }
  }

  const Database& database_;
  NsysDevices devices_;
  Rows strings_;
  TraceBuilder builder_;
  std::unordered_map<std::int64_t, ProcessId> process_ids_;
  std::unordered_map<std::int64_t, NameId> name_ids_;
};

}  // namespace

bool is_nsys_export(const Database& database) {
  return database.has("StringIds") || database.has("CUPTI_ACTIVITY_KIND_KERNEL") ||
         database.has("META_DATA_EXPORT") || database.has("EXPORT_META_DATA");
}

Trace read_nsys(const Database& database) {
  if (!is_nsys_export(database)) {
    throw InputError("not a trace: this SQLite file is not an export of Nsight Systems");
  }
  return NsysReader(database).read();
}

}  // namespace kerf::import
