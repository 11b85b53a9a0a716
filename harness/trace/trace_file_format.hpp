#pragma once

// The layout of a `*.kerf` file, shared by its writer and its reader: see docs/trace-format.md.
// Stored traces must open in every later kerf. So add fields only at the end of a record, never
// reuse a tag, and never reorder an enum that a record holds.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "harness/trace/trace.hpp"

namespace kerf::trace_file {

inline constexpr std::string_view kMagic = "\x89KERF\r\n\x1a";
/// Raised only by a change that an older reader would misread.
inline constexpr std::uint8_t kVersion = 1;
/// The byte that holds errno once a write has failed. A full disk still takes an overwrite.
inline constexpr std::size_t kWriteErrorOffset = kMagic.size() + 1;
inline constexpr std::size_t kHeaderBytes = kWriteErrorOffset + 1;

/// The first record. Later times are stored as distances from `origin_ns`.
struct Begin {
  std::int64_t origin_ns = 0;
  TraceProcess process;
};
/// Takes the next NameId, counting from 1.
struct Name {
  std::string text;
};
struct Software {
  std::optional<std::string> driver;
  std::optional<std::string> cuda;
  std::optional<std::string> cupti;
};
/// A range that was open at a flush. It lasts to the end of the trace unless a TraceRange follows.
struct OpenRange {
  TraceRange range;
};
struct SamplePeriod {
  std::int64_t period_ns = 0;
};
struct Dropped {
  std::int64_t count = 0;
};
struct Problem {
  std::string text;
};
/// Records from this time on may not have been written yet; 0 if none is held back.
struct Held {
  std::int64_t since_ns = 0;
};
/// The last record of a trace that is whole.
struct End {
  std::int64_t time_ns = 0;
};

/// A record's tag, and its fields in order. `io` writes or reads them.
template <typename Record>
struct Layout;

template <>
struct Layout<Begin> {
  static constexpr int kTag = 1;
  static void fields(auto& io, auto& r) {
    io(r.origin_ns, r.process.pid, r.process.rank, r.process.start_ns);
  }
};

template <>
struct Layout<End> {
  static constexpr int kTag = 2;
  static void fields(auto& io, auto& r) { io.time(r.time_ns); }
};

template <>
struct Layout<Name> {
  static constexpr int kTag = 3;
  static void fields(auto& io, auto& r) { io(r.text); }
};

template <>
struct Layout<Software> {
  static constexpr int kTag = 4;
  static void fields(auto& io, auto& r) { io(r.driver, r.cuda, r.cupti); }
};

template <>
struct Layout<TraceDevice> {
  static constexpr int kTag = 5;
  static void fields(auto& io, auto& r) {
    io(r.index, r.identity, r.gpu.name, r.gpu.compute_capability, r.gpu.sm_count,
       r.gpu.memory_bytes, r.gpu.l2_bytes, r.gpu.max_sm_clock_mhz, r.gpu.max_memory_clock_mhz);
  }
};

/// Takes the next index into Trace::launches, counting from 0.
template <>
struct Layout<Launch> {
  static constexpr int kTag = 6;
  static void fields(auto& io, auto& r) {
    io(r.grid, r.block, r.registers, r.shared_bytes, r.local_bytes, r.theoretical_occupancy,
       r.occupancy_limiter, r.blocks_per_sm, r.launches_children);
  }
};

template <>
struct Layout<GpuOp> {
  static constexpr int kTag = 7;
  static void fields(auto& io, auto& r) {
    io.interval(r.start_ns, r.end_ns);
    io.choice(r.kind, OpKind::graph);
    io(r.device, r.stream, r.correlation);
    io.name(r.name);
    io.launch(r.launch);
    io(r.bytes);
    io.choice(r.direction, Direction::h2h);
    io.choice(r.memory, MemoryKind::managed);
  }
};

template <>
struct Layout<ApiCall> {
  static constexpr int kTag = 8;
  static void fields(auto& io, auto& r) {
    io.interval(r.start_ns, r.end_ns);
    io(r.thread, r.correlation);
    io.name(r.name);
  }
};

template <>
struct Layout<TraceRange> {
  static constexpr int kTag = 9;
  static void fields(auto& io, auto& r) {
    io.interval(r.start_ns, r.end_ns);
    io(r.thread);
    io.name(r.name);
    io.name(r.domain);
    io.choice(r.kind, RangeKind::operation);
  }
};

template <>
struct Layout<OpenRange> {
  static constexpr int kTag = 10;
  static void fields(auto& io, auto& r) { Layout<TraceRange>::fields(io, r.range); }
};

template <>
struct Layout<Overhead> {
  static constexpr int kTag = 11;
  static void fields(auto& io, auto& r) {
    io.interval(r.start_ns, r.end_ns);
    io(r.thread);
    io.choice(r.kind, OverheadKind::queue_full);
  }
};

template <>
struct Layout<SamplePeriod> {
  static constexpr int kTag = 12;
  static void fields(auto& io, auto& r) { io(r.period_ns); }
};

template <>
struct Layout<HostSample> {
  static constexpr int kTag = 13;
  static void fields(auto& io, auto& r) {
    io.time(r.time_ns);
    io(r.thread);
    io.choice(r.state, HostState::asleep);
    io.name(r.function);
    io.name(r.caller);
  }
};

template <>
struct Layout<Allocation> {
  static constexpr int kTag = 14;
  static void fields(auto& io, auto& r) {
    io.time(r.time_ns);
    io(r.device, r.bytes);
  }
};

template <>
struct Layout<CountedLaunch> {
  static constexpr int kTag = 15;
  static void fields(auto& io, auto& r) {
    io.time(r.time_ns);
    io(r.device);
    io.name(r.name);
    io.launch(r.launch);
    auto& c = r.counters;
    io(r.duration_ns, r.achieved_occupancy, c.launches, c.dram_read_bytes, c.dram_write_bytes,
       c.local_memory_bytes, c.global_memory_bytes, c.active_lanes, c.fp32_flops, c.fp64_flops);
  }
};

template <>
struct Layout<BlindSpot> {
  static constexpr int kTag = 16;
  static void fields(auto& io, auto& r) { io.interval(r.start_ns, r.end_ns); }
};

template <>
struct Layout<Dropped> {
  static constexpr int kTag = 17;
  static void fields(auto& io, auto& r) { io(r.count); }
};

template <>
struct Layout<Problem> {
  static constexpr int kTag = 18;
  static void fields(auto& io, auto& r) { io(r.text); }
};

template <>
struct Layout<Held> {
  static constexpr int kTag = 19;
  static void fields(auto& io, auto& r) { io.time(r.since_ns); }
};

}  // namespace kerf::trace_file
