#include "harness/trace/import/kineto_events.hpp"

#include <simdjson.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "harness/trace/import/decimal.hpp"
#include "harness/trace/import/input.hpp"
#include "harness/trace/import/limits.hpp"

namespace kerf::import {
namespace {

namespace ondemand = simdjson::ondemand;

static_assert(Input::kPadding > simdjson::SIMDJSON_PADDING);

constexpr std::pair<std::string_view, Category> kCategories[] = {
    {"cpu_op", Category::operation},
    {"cuda_runtime", Category::call},
    {"kernel", Category::kernel},
    {"cuda_driver", Category::call},
    {"gpu_memcpy", Category::memcpy},
    {"gpu_memset", Category::memset},
    {"user_annotation", Category::annotation},
    {"overhead", Category::overhead},
    {"cuda_profiler_range", Category::counter_range},
    {"cpu_instant_event", Category::memory},
    {"Operator", Category::annotation_or_operation},
    {"Runtime", Category::call},
    {"Kernel", Category::kernel},
    {"Memcpy", Category::memcpy},
    {"Memset", Category::memset}};

Category category_named(std::string_view name) {
  for (const auto& [known, category] : kCategories) {
    if (name == known) return category;
  }
  return Category::ignored;
}

/// Compares a key in place. Padding makes it safe to read past a shorter key.
template <std::size_t Size>
bool is(ondemand::raw_json_string key, const char (&name)[Size]) {
  return std::memcmp(key.raw(), name, Size - 1) == 0 && key.raw()[Size - 1] == '"';
}

std::string_view text_of(ondemand::value& value) {
  return value.raw_json_token().starts_with('"') ? value.get_string().value() : "";
}

std::optional<std::int64_t> integer_of(ondemand::value& value) {
  return parse_decimal(value.raw_json_token());
}

std::optional<std::array<std::int64_t, 3>> shape_of(ondemand::value& value) {
  if (!value.raw_json_token().starts_with('[')) return std::nullopt;
  std::array<std::int64_t, 3> shape{};
  std::size_t count = 0;
  for (ondemand::value element : value.get_array()) {
    if (count < shape.size()) shape[count] = integer_of(element).value_or(0);
    ++count;
  }
  if (count != shape.size() || !is_launch_shape(shape)) return std::nullopt;
  return shape;
}

void read_arguments(ondemand::value& arguments, KinetoEvent& event) {
  if (!arguments.raw_json_token().starts_with('{')) return;
  for (ondemand::field field : arguments.get_object()) {
    const auto key = field.key();
    ondemand::value& value = field.value();
    if (is(key, "correlation")) {
      event.correlation = integer_of(value);
    } else if (is(key, "device") || is(key, "Device Id")) {
      event.device = integer_of(value);
    } else if (is(key, "stream")) {
      event.stream = integer_of(value);
    } else if (is(key, "grid")) {
      event.grid = shape_of(value);
    } else if (is(key, "block")) {
      event.block = shape_of(value);
    } else if (is(key, "registers per thread")) {
      event.registers = integer_of(value);
    } else if (is(key, "shared memory")) {
      event.shared_bytes = integer_of(value);
    } else if (is(key, "bytes")) {
      event.bytes = integer_of(value);
    } else if (is(key, "Total Reserved")) {
      event.reserved_bytes = integer_of(value);
    }
  }
}

/// Fields come in any order. False as soon as one shows that the event does not matter.
bool read_event(ondemand::object object, KinetoEvent& event) {
  std::string_view phase;
  for (ondemand::field field : object) {
    const auto key = field.key();
    ondemand::value& value = field.value();
    if (is(key, "ph")) {
      phase = text_of(value);
      if (phase != "X" && phase != "i") return false;
    } else if (is(key, "cat")) {
      event.category = category_named(text_of(value));
      if (event.category == Category::ignored) return false;
    } else if (is(key, "name")) {
      event.name = text_of(value);
    } else if (is(key, "pid")) {
      event.pid = value.raw_json_token();
    } else if (is(key, "tid")) {
      event.tid = value.raw_json_token();
    } else if (is(key, "ts")) {
      event.start_ns = parse_decimal(value.raw_json_token(), 3);
    } else if (is(key, "dur")) {
      event.duration_ns = parse_decimal(value.raw_json_token(), 3);
    } else if (is(key, "args") && event.category != Category::operation) {
      read_arguments(value, event);
    }
  }
  return event.category != Category::ignored &&
         phase == (event.category == Category::memory ? "i" : "X");
}

/// simdjson skips fields without measuring their depth, so a long event is checked here.
bool may_nest_too_deeply(std::string_view event) {
  const auto opens = [](char c) { return c == '[' || c == '{'; };
  return event.size() > 2 * kLimitNesting &&
         static_cast<std::size_t>(std::ranges::count_if(event, opens)) > kLimitNesting;
}

}  // namespace

struct EventParser::State {
  ondemand::parser parser;
  std::vector<KinetoEvent> events;
};

EventParser::EventParser() : state_(std::make_unique<State>()) {}
EventParser::~EventParser() = default;

const std::vector<KinetoEvent>* EventParser::parse(std::string_view array, Text text) try {
  auto& events = state_->events;
  events.clear();
  ondemand::document document =
      state_->parser.iterate(array.data(), array.size(), array.size() + Input::kPadding);
  const char* previous = array.data();
  const auto is_suspect_up_to = [&](const char* end) {
    return text == Text::raw && may_nest_too_deeply({std::exchange(previous, end), end});
  };
  for (ondemand::value element : document.get_array()) {
    if (is_suspect_up_to(element.raw_json_token().data())) return nullptr;
    if (!read_event(element.get_object(), events.emplace_back())) events.pop_back();
  }
  const bool is_all_read = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  return is_all_read && !is_suspect_up_to(array.end()) ? &events : nullptr;
} catch (const simdjson::simdjson_error&) {
  return nullptr;
}

}  // namespace kerf::import
