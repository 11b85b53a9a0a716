#include "harness/trace/trace_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cmath>
#include <concepts>
#include <cstring>
#include <fstream>
#include <map>
#include <tuple>
#include <utility>

#include "harness/trace/trace_file_blind_spots.hpp"
#include "harness/trace/trace_file_format.hpp"
#include "reports/error.hpp"

namespace kerf {
namespace trace_file {
namespace {

constexpr std::size_t kChunkBytes = 1 << 18;
constexpr std::size_t kLongestRecordBytes = 1 << 26;
/// Keeps the sum or difference of two times within 64 bits.
constexpr std::int64_t kLatestTimeNs = std::numeric_limits<std::int64_t>::max() / 2;

class Damaged : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Takes a variable-length number off the front of `bytes`; nothing if they end inside it.
std::optional<std::uint64_t> take_number(std::string_view& bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (i == 10) throw Damaged("a number is too long");
    const auto byte = static_cast<std::uint8_t>(bytes[i]);
    value |= std::uint64_t{byte & 0x7fU} << (7 * i);
    if (byte < 0x80) {
      bytes.remove_prefix(i + 1);
      return value;
    }
  }
  return std::nullopt;
}

/// What the records so far have defined, and later ones refer to.
struct Definitions {
  std::int64_t origin_ns = 0;
  std::vector<NameId> names = {0};
  std::size_t launch_count = 0;
  std::int64_t latest_ns = 0;
};

/// Reads the fields of one record. Those that an older writer left out keep their defaults.
class FieldReader {
 public:
  FieldReader(std::string_view bytes, Definitions& defined) : bytes_(bytes), defined_(defined) {}

  void operator()(auto&... values) { ((bytes_.empty() ? void() : get(values)), ...); }
  void time(std::int64_t& time_ns) { time_ns = time_after(defined_.origin_ns); }
  void interval(std::int64_t& start_ns, std::int64_t& end_ns) {
    time(start_ns);
    end_ns = time_after(start_ns);
  }
  void name(NameId& id) { id = defined_.names[below(defined_.names.size())]; }
  void launch(std::uint32_t& index) { index = below(defined_.launch_count + 1) - 1; }
  template <typename Enum>
  void choice(Enum& value, Enum last) {
    value = static_cast<Enum>(below(static_cast<std::size_t>(last) + 1));
  }

 private:
  std::uint64_t number() {
    if (const auto value = take_number(bytes_)) return *value;
    throw Damaged("a record ends inside a field");
  }
  std::uint32_t below(std::size_t limit) {
    std::uint32_t value = 0;
    (*this)(value);
    if (value >= limit) throw Damaged("a record refers to something that is not defined");
    return value;
  }
  std::int64_t time_after(std::int64_t base_ns) {
    std::int64_t time_ns = 0;
    get(time_ns);
    if (__builtin_add_overflow(time_ns, base_ns, &time_ns) || time_ns < 0 ||
        time_ns > kLatestTimeNs) {
      throw Damaged("a time is out of range");
    }
    defined_.latest_ns = std::max(defined_.latest_ns, time_ns);
    return time_ns;
  }

  template <std::integral T>
  static T narrow(std::integral auto value) {
    if (!std::in_range<T>(value)) throw Damaged("a number is out of range");
    return static_cast<T>(value);
  }
  template <std::unsigned_integral T>
  void get(T& value) {
    value = narrow<T>(number());
  }
  template <std::signed_integral T>
  void get(T& value) {
    const std::uint64_t folded = number();
    value = narrow<T>(static_cast<std::int64_t>(folded % 2 == 1 ? ~(folded >> 1) : folded >> 1));
  }
  void get(bool& value) { value = number() != 0; }
  void get(double& value) {
    value = std::bit_cast<double>(number());
    if (!std::isfinite(value)) throw Damaged("a number is not finite");
  }
  void get(std::string& text) {
    const std::uint64_t size = number();
    if (size > bytes_.size()) throw Damaged("a record ends inside a text");
    text = bytes_.substr(0, size);
    bytes_.remove_prefix(size);
  }
  void get(std::array<std::int64_t, 3>& shape) {
    for (auto& extent : shape) get(extent);
  }
  template <typename T>
  void get(std::optional<T>& value) {
    if (number() != 0) get(value.emplace());
  }

  std::string_view bytes_;
  Definitions& defined_;
};

class TraceBuilder {
 public:
  /// Takes the whole records off the front of `bytes`. False once no more can follow.
  bool take_records(std::string_view& bytes) {
    while (true) {
      std::string_view rest = bytes;
      const auto tag = take_number(rest);
      // After a power cut, a file may end in zeros where its last blocks were never written.
      if (tag == 0U) return false;
      const auto size = tag ? take_number(rest) : std::nullopt;
      if (size > kLongestRecordBytes) throw Damaged("a record is too long");
      if (!size || *size > rest.size()) return true;
      if (trace_.processes.empty() != (*tag == Layout<Begin>::kTag)) {
        throw Damaged("it does not start with its process, or has two");
      }
      decode<GpuOp, ApiCall, TraceRange, HostSample, Name, Launch, Overhead, Allocation, OpenRange,
             CountedLaunch, BlindSpot, Dropped, Problem, SamplePeriod, TraceDevice, Software, Begin,
             End, Held>(*tag, rest.substr(0, *size));
      bytes = rest.substr(*size);
    }
  }

  Trace finish() && {
    if (trace_.processes.empty()) trace_.processes.emplace_back();
    trace_.cut = !trace_.processes[0].end_ns;
    for (auto& [key, range] : open_ranges_) {
      range.end_ns = defined_.latest_ns;
      trace_.ranges.push_back(range);
    }
    cover_queued_work(trace_);
    if (trace_.cut && !trace_.ops.empty()) {
      // Ranges and samples reach the file sooner than the GPU's records do, and one thread's
      // records sooner than another's.
      auto from_ns = std::ranges::max(trace_.ops, {}, &GpuOp::end_ns).end_ns;
      if (held_since_ns_ != 0) from_ns = std::min(from_ns, held_since_ns_);
      if (from_ns < defined_.latest_ns) trace_.blind_spots.push_back({from_ns, defined_.latest_ns});
    }
    return std::move(trace_);
  }

 private:
  /// A tag that none of `Records` has is from a later kerf, and is passed over.
  template <typename... Records>
  void decode(std::uint64_t tag, std::string_view bytes) {
    (void)((tag == Layout<Records>::kTag && (add(read<Records>(bytes)), true)) || ...);
  }
  template <typename Record>
  Record read(std::string_view bytes) {
    Record record;
    FieldReader fields(bytes, defined_);
    Layout<Record>::fields(fields, record);
    return record;
  }

  static auto key_of(const TraceRange& range) {
    return std::tuple(range.start_ns, range.thread, range.name);
  }

  void add(const Begin& begin) {
    for (const std::int64_t time_ns : {begin.origin_ns, begin.process.start_ns.value_or(0)}) {
      if (time_ns < 0 || time_ns > kLatestTimeNs) throw Damaged("a time is out of range");
    }
    defined_.origin_ns = begin.origin_ns;
    trace_.processes.push_back(begin.process);
  }
  void add(const End& end) { trace_.processes[0].end_ns = end.time_ns; }
  void add(const Held& held) { held_since_ns_ = held.since_ns; }
  void add(const Name& name) { defined_.names.push_back(trace_.names->intern(name.text)); }
  void add(const Software& software) {
    trace_.driver = software.driver;
    trace_.cuda = software.cuda;
    trace_.cupti = software.cupti;
  }
  void add(const TraceDevice& device) { trace_.devices.push_back(device); }
  void add(const Launch& launch) {
    trace_.launches.push_back(launch);
    ++defined_.launch_count;
  }
  void add(const GpuOp& op) { trace_.ops.push_back(op); }
  void add(const ApiCall& call) { trace_.calls.push_back(call); }
  void add(const TraceRange& range) {
    open_ranges_.erase(key_of(range));
    trace_.ranges.push_back(range);
  }
  void add(const OpenRange& open) { open_ranges_[key_of(open.range)] = open.range; }
  void add(const Overhead& overhead) { trace_.overheads.push_back(overhead); }
  void add(const SamplePeriod& period) { trace_.sample_period_ns = period.period_ns; }
  void add(const HostSample& sample) { trace_.samples.push_back(sample); }
  void add(const Allocation& allocation) { trace_.allocations.push_back(allocation); }
  void add(const CountedLaunch& counted) { trace_.counted.push_back(counted); }
  void add(const BlindSpot& spot) { trace_.blind_spots.push_back(spot); }
  void add(const Dropped& dropped) {
    if (__builtin_add_overflow(trace_.dropped, dropped.count, &trace_.dropped)) {
      throw Damaged("a number is out of range");
    }
  }
  void add(const Problem& problem) { trace_.problems.push_back(problem.text); }

  Trace trace_;
  Definitions defined_;
  std::int64_t held_since_ns_ = 0;
  std::map<std::tuple<std::int64_t, std::uint32_t, NameId>, TraceRange> open_ranges_;
};

/// Appends up to `count` bytes of the file to `bytes`. False at its end.
bool read_more(std::ifstream& file, std::string& bytes, std::size_t count) {
  const std::size_t kept = bytes.size();
  bytes.resize(kept + count);
  file.read(bytes.data() + kept, static_cast<std::streamsize>(count));
  bytes.resize(kept + file.gcount());
  return bytes.size() > kept;
}

Trace read_records(std::ifstream& file) {
  TraceBuilder builder;
  std::string bytes;
  while (read_more(file, bytes, kChunkBytes)) {
    std::string_view unread = bytes;
    if (!builder.take_records(unread)) break;
    bytes.erase(0, bytes.size() - unread.size());
  }
  return std::move(builder).finish();
}

}  // namespace
}  // namespace trace_file

bool is_trace_file(std::string_view first_bytes) {
  return first_bytes.starts_with(trace_file::kMagic);
}

Trace read_trace_file(const std::filesystem::path& path) {
  using namespace trace_file;
  const auto refuse = [&](const std::string& reason) {
    return InputError(fmt::format("{}: {}", path.string(), reason));
  };
  const auto unreadable = [&] {
    return refuse(fmt::format("cannot read it: {}", std::strerror(errno)));
  };
  std::ifstream file(path, std::ios::binary);
  if (!file) throw unreadable();
  std::string header;
  read_more(file, header, kHeaderBytes);
  if (file.bad()) throw unreadable();
  if (header.empty()) throw refuse("it is empty\n  hint: the disk may have been full");
  if (header.size() < kHeaderBytes || !is_trace_file(header)) throw refuse("not a kerf trace");
  if (const int version = static_cast<std::uint8_t>(header[kMagic.size()]); version > kVersion) {
    throw refuse(
        fmt::format("a trace of format {}, but this kerf reads up to {}\n"
                    "  hint: open it with a newer kerf",
                    version, kVersion));
  }
  try {
    Trace trace = read_records(file);
    if (file.bad()) throw unreadable();
    trace.source = path.string();
    if (const int error = static_cast<std::uint8_t>(header[kWriteErrorOffset])) {
      trace.problems.push_back(
          fmt::format("The rest of the trace could not be written: {}.", std::strerror(error)));
    }
    return trace;
  } catch (const Damaged& damage) {
    throw refuse(fmt::format("a damaged kerf trace: {}", damage.what()));
  }
}

}  // namespace kerf
