#include "harness/export/perfetto.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "harness/export/tracks.hpp"
#include "harness/trace/import/read_trace.hpp"
#include "reports/error.hpp"
#include "reports/json.hpp"

namespace kerf {
namespace {

constexpr std::size_t kFlushBytes = 1 << 16;

std::string quote(const std::string& text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// A place on a track, as the format addresses it.
struct Anchor {
  std::uint32_t pid = 0;
  std::uint32_t tid = 0;
  std::int64_t time_ns = 0;
};

/// One end of a flow.
struct FlowEnd {
  std::uint64_t call = 0;
  Anchor anchor;
};

std::uint64_t call_of(const auto& record) {
  return std::uint64_t{record.process} << 32 | record.correlation;
}

/// Streams its events, since a document of millions would not fit in memory as a tree. All text
/// goes through `quote`.
class PerfettoWriter {
 public:
  PerfettoWriter(std::ostream& out, std::span<const Trace> traces, const Tracks& tracks)
      : out_(out), traces_(traces), tracks_(tracks) {
    for (const auto& label : tracks.labels) quoted_labels_.push_back(quote(label.text));
  }

  void write() {
    put(R"({{"{}":1,"displayTimeUnit":"ns","traceEvents":[)", kExportMarker);
    for (std::size_t g = 0; g < tracks_.groups.size(); ++g) {
      write_group(tracks_.groups[g]);
      const bool ends_trace =
          g + 1 == tracks_.groups.size() || tracks_.groups[g + 1].trace != tracks_.groups[g].trace;
      if (ends_trace) write_flows();
    }
    put("\n]}}\n");
    flush();
  }

 private:
  template <class... Values>
  void put(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(fmt::appender(buffer_), format, std::forward<Values>(values)...);
  }

  void flush() {
    out_.write(buffer_.data(), static_cast<std::streamsize>(buffer_.size()));
    buffer_.clear();
  }

  /// Leaves the event's object open.
  void begin_event(char phase, const Anchor& at) {
    if (buffer_.size() > kFlushBytes) flush();
    fmt::format_to(fmt::appender(buffer_),
                   FMT_COMPILE(R"({}{{"ph":"{}","pid":{},"tid":{},"ts":{}.{:03})"),
                   std::exchange(separator_, ",\n"), phase, at.pid, at.tid, at.time_ns / 1000,
                   at.time_ns % 1000);
  }

  void write_title(std::string_view what, const Anchor& at, const std::string& title) {
    begin_event('M', at);
    put(R"(,"name":"{}_name","args":{{"name":{}}}}})", what, quote(title));
  }

  void write_group(const TrackGroup& group) {
    // Perfetto takes a thread whose id is its process's for the main one, so no id is used twice.
    const std::uint32_t pid = ++last_id_;
    write_title("process", {pid, pid}, group.title);
    for (const SliceTrack& track : group.tracks) {
      // Perfetto drops a slice that overlaps another on its track without nesting in it.
      for (const auto& lane : split_into_lanes(track.slices, track.kind != TrackKind::ops)) {
        const std::uint32_t tid = ++last_id_;
        write_title("thread", {pid, tid}, track.title);
        for (const Slice& slice : lane)
          write_slice(group, track.kind, slice, {pid, tid, slice.start_ns});
      }
    }
  }

  void write_slice(const TrackGroup& group, TrackKind kind, const Slice& slice, const Anchor& at) {
    const Trace& trace = traces_[group.trace];
    const std::int64_t length_ns = slice.end_ns - slice.start_ns;
    begin_event('X', at);
    fmt::format_to(fmt::appender(buffer_), FMT_COMPILE(R"(,"dur":{}.{:03},"name":{})"),
                   length_ns / 1000, length_ns % 1000, quoted_labels_[slice.label]);
    if (kind == TrackKind::gaps) {
      const Cause cause = tracks_.timelines[*group.timeline].gaps[slice.record].cause;
      put(R"(,"cat":"{}","args":{{"cause":"{}"}})", is_unobserved(cause) ? "unobserved" : "idle",
          to_string(cause));
    } else if (kind == TrackKind::ops) {
      const GpuOp& op = trace.ops[slice.record];
      write_op_fields(trace, op);
      if (op.correlation != 0) launched_.push_back({call_of(op), at});
    } else if (kind == TrackKind::calls) {
      put(R"(,"cat":"call")");
      launches_.push_back({call_of(trace.calls[slice.record]), at});
    } else {
      put(R"(,"cat":"range")");
    }
    buffer_.push_back('}');
  }

  void write_op_fields(const Trace& trace, const GpuOp& op) {
    constexpr std::array kCategories = {"kernel", "memcpy", "memset", "graph"};
    put(R"(,"cat":"{}","args":{{"stream":{})", kCategories.at(static_cast<std::size_t>(op.kind)),
        op.stream);
    if (op.bytes >= 0) put(R"(,"bytes":{})", op.bytes);
    if (op.launch != kNone) {
      const Launch& launch = trace.launches[op.launch];
      if (launch.grid) put(R"(,"grid":[{}])", fmt::join(*launch.grid, ","));
      if (launch.block) put(R"(,"block":[{}])", fmt::join(*launch.block, ","));
      if (launch.registers) put(R"(,"registers":{})", *launch.registers);
      if (launch.shared_bytes) put(R"(,"shared_bytes":{})", *launch.shared_bytes);
    }
    buffer_.push_back('}');
  }

  /// One flow for each operation of the trace just written: a graph's launch starts many.
  void write_flows() {
    std::ranges::stable_sort(launches_, {}, &FlowEnd::call);
    for (const FlowEnd& op : launched_) {
      const auto launch = std::ranges::lower_bound(launches_, op.call, {}, &FlowEnd::call);
      // With skewed clocks an operation may precede its launch, and a flow cannot run backwards.
      if (launch == launches_.end() || launch->call != op.call ||
          launch->anchor.time_ns > op.anchor.time_ns) {
        continue;
      }
      begin_event('s', launch->anchor);
      put(R"(,"cat":"launch","name":"launch","id":{}}})", ++last_flow_);
      begin_event('f', op.anchor);
      put(R"(,"cat":"launch","name":"launch","id":{},"bp":"e"}})", last_flow_);
    }
    launches_.clear();
    launched_.clear();
  }

  std::ostream& out_;
  std::span<const Trace> traces_;
  const Tracks& tracks_;
  std::vector<std::string> quoted_labels_;
  std::vector<FlowEnd> launches_;
  std::vector<FlowEnd> launched_;
  fmt::memory_buffer buffer_;
  std::string_view separator_ = "\n";
  std::uint32_t last_id_ = 0;
  std::uint64_t last_flow_ = 0;
};

}  // namespace

void write_perfetto(std::ostream& out, std::span<const Trace> traces,
                    const DiagnoseOptions& options) {
  const Tracks tracks = lay_out_tracks(traces, options);
  if (tracks.timelines.empty()) {
    // This throws with the better message for an unknown range, or a program that used no GPU.
    (void)diagnose(traces, options);
    throw InputError(traces.front().source +
                     ": there is no GPU timeline to export\n"
                     "  hint: `kerf diagnose` shows what it holds, such as counters");
  }
  PerfettoWriter(out, traces, tracks).write();
}

}  // namespace kerf
