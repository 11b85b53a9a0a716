#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace kerf::import {

enum class Category : std::uint8_t {
  ignored,
  kernel,
  memcpy,
  memset,
  call,
  annotation,
  operation,
  /// Before 2022, annotations and operations shared a category.
  annotation_or_operation,
  overhead,
  counter_range,
  memory,
};

/// The fields of a Chrome trace event that kerf uses. Its text lasts until the next parse.
struct KinetoEvent {
  Category category = Category::ignored;
  std::string_view name;
  /// JSON tokens, since both come as numbers or as strings.
  std::string_view pid;
  std::string_view tid;
  std::optional<std::int64_t> start_ns;
  std::optional<std::int64_t> duration_ns;
  std::optional<std::int64_t> device;
  std::optional<std::int64_t> stream;
  std::optional<std::int64_t> correlation;
  std::optional<std::int64_t> bytes;
  std::optional<std::int64_t> registers;
  std::optional<std::int64_t> shared_bytes;
  std::optional<std::int64_t> reserved_bytes;
  std::optional<std::array<std::int64_t, 3>> grid;
  std::optional<std::array<std::int64_t, 3>> block;
};

/// The only user of simdjson.
class EventParser {
 public:
  /// `scanned` text has been through JsonScanner, which holds it to the limits.
  enum class Text : std::uint8_t { raw, scanned };

  EventParser();
  ~EventParser();
  EventParser(const EventParser&) = delete;
  EventParser& operator=(const EventParser&) = delete;

  /// The events that matter in a JSON array, or null unless `array` is exactly one sound array of
  /// objects. A space and Input::kPadding more bytes must follow it in memory.
  const std::vector<KinetoEvent>* parse(std::string_view array, Text text);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kerf::import
