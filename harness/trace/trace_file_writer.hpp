#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "harness/trace/trace_file_format.hpp"

namespace kerf::trace_file {

/// Appends the fields of one record to a string.
class FieldWriter {
 public:
  FieldWriter(std::string& out, std::int64_t origin_ns) : out_(out), origin_ns_(origin_ns) {}

  void operator()(const auto&... values) { (put(values), ...); }
  void time(std::int64_t time_ns) { put(time_ns - origin_ns_); }
  void interval(std::int64_t start_ns, std::int64_t end_ns) {
    time(start_ns);
    put(end_ns - start_ns);
  }
  void name(NameId id) { put(id); }
  /// kNone wraps round to 0.
  void launch(std::uint32_t index) { put(index + 1U); }
  void choice(auto value, auto /*last*/) { put(static_cast<unsigned>(value)); }

 private:
  void put(std::unsigned_integral auto value) {
    std::uint64_t rest = value;
    for (; rest >= 0x80; rest >>= 7) out_.push_back(static_cast<char>(rest | 0x80));
    out_.push_back(static_cast<char>(rest));
  }
  void put(std::signed_integral auto value) {
    const auto doubled = static_cast<std::uint64_t>(value) << 1;
    put(value < 0 ? ~doubled : doubled);
  }
  void put(double value) { put(std::bit_cast<std::uint64_t>(value)); }
  void put(const std::string& text) {
    put(text.size());
    out_ += text;
  }
  void put(const std::array<std::int64_t, 3>& shape) { (*this)(shape[0], shape[1], shape[2]); }
  template <typename T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }

  std::string& out_;
  std::int64_t origin_ns_;
};

/// Turns records into the bytes of a trace file, in bounded memory if they are taken now and then.
class Writer {
 public:
  explicit Writer(const Begin& begin);

  /// Writes the name if it is new.
  NameId name(std::string_view text);
  /// Writes the launch, and gives its index.
  std::uint32_t launch(const Launch& launch);

  template <typename Record>
  void add(const Record& record) {
    fields_.clear();
    FieldWriter fields(fields_, origin_ns_);
    Layout<Record>::fields(fields, record);
    FieldWriter(bytes_, origin_ns_)(unsigned{Layout<Record>::kTag}, fields_);
  }

  /// The bytes since the last call.
  std::string take() { return std::exchange(bytes_, {}); }
  [[nodiscard]] std::size_t waiting_bytes() const { return bytes_.size(); }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::int64_t origin_ns_;
  std::string bytes_;
  std::string fields_;
  std::unordered_map<std::string, NameId, Hash, std::equal_to<>> ids_;
  NameId names_written_ = 0;
  std::uint32_t launches_written_ = 0;
};

}  // namespace kerf::trace_file
