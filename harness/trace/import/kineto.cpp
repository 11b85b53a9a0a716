#include "harness/trace/import/kineto.hpp"

#include <array>
#include <tuple>

#include "harness/trace/import/json_scanner.hpp"
#include "harness/trace/import/kineto_records.hpp"
#include "harness/trace/import/read_trace.hpp"
#include "reports/error.hpp"

namespace kerf::import {
namespace {

constexpr std::string_view kSpace = " \n\r\t";

/// The offset of the last comma that stands between '}' and '{', or 0. It usually parts two events,
/// but may lie inside one: only parsing up to it can tell.
std::size_t last_likely_boundary(std::string_view text) {
  for (auto brace = text.rfind('{'); brace != text.npos && brace > 1;
       brace = text.rfind('{', brace - 1)) {
    const auto comma = text.find_last_not_of(kSpace, brace - 1);
    if (comma == text.npos || comma == 0 || text[comma] != ',') continue;
    const auto before = text.find_last_not_of(kSpace, comma - 1);
    if (before != text.npos && text[before] == '}') return comma;
  }
  return 0;
}

/// Why a JSON object with this top-level key is not a trace to read, or null.
const char* refusal_for(std::string_view key) {
  if (key == kExportMarker) {
    return "this is kerf's export for Perfetto\n  hint: give the trace that it was made from";
  }
  if (key == "kerf_version") {
    return "this is a kerf report, not a trace\n"
           "  hint: give the folder it lies in, or a file that its \"traces\" names";
  }
  return nullptr;
}

class KinetoReader {
 public:
  KinetoReader(Input& input, std::size_t chunk_bytes)
      : input_(input), chunk_bytes_(chunk_bytes), scanner_(input) {}

  Trace read() && {
    if (scanner_.next() == '[') {
      read_events();
    } else {
      read_object();
    }
    if (!scanner_.at_end()) JsonScanner::fail(input_.offset(), "more text follows the trace");
    return std::move(records_).finish();
  }

 private:
  void read_object() {
    bool has_events = false;
    scanner_.expect('{');
    for (bool first = true; !scanner_.take('}'); first = false) {
      if (!first) scanner_.expect(',');
      const std::string key = scanner_.key();
      if (const char* refusal = refusal_for(key)) throw InputError(refusal);
      if (key == "traceEvents" && scanner_.next() == '[') {
        has_events = true;
        read_events();
      } else if (KinetoRecords::wants(key)) {
        records_.set_field(key, scanner_.value());
      } else {
        scanner_.skip_value();
      }
    }
    if (!has_events) throw InputError("not a trace: this JSON has no list of \"traceEvents\"");
  }

  /// Each round starts at the '[' or ',' before an event, and ends after an event.
  void read_events() {
    for (bool first = true; scanner_.next() != ']'; first = false) {
      if (!first && scanner_.next() != ',') scanner_.expect(',');
      if (!read_chunk_in_place()) read_chunk_with_care();
    }
    scanner_.expect(']');
  }

  /// Makes an array of the events at hand by writing brackets around them, and parses that.
  bool read_chunk_in_place() {
    const auto text = input_.peek(chunk_bytes_).substr(0, chunk_bytes_);
    const std::size_t end = text.size() < chunk_bytes_ ? 0 : last_likely_boundary(text);
    if (end == 0) return false;
    const auto window = input_.window();
    const std::array saved = {window[0], window[end], window[end + 1]};
    const auto write = [&](const std::array<char, 3>& marks) {
      std::tie(window[0], window[end], window[end + 1]) = std::tuple_cat(marks);
    };
    write({'[', ']', ' '});
    const auto* events = parser_.parse(text.substr(0, end + 1), EventParser::Text::raw);
    write(saved);
    if (events == nullptr) return false;
    for (const auto& event : *events) records_.add(event);
    input_.skip(end);
    return true;
  }

  /// For the end of the list, text that needs mending, and a boundary that was guessed wrong.
  void read_chunk_with_care() {
    const auto end = input_.offset() + chunk_bytes_;
    do {
      input_.skip(1);
      if (scanner_.next() == ']') return;
      const auto start = input_.offset();
      std::string array = '[' + scanner_.value() + ']';
      const std::size_t size = array.size();
      array.append(Input::kPadding + 1, ' ');
      const auto* events = parser_.parse({array.data(), size}, EventParser::Text::scanned);
      if (events == nullptr) {
        throw InputError("not a trace: the value at byte " + std::to_string(start) +
                         " is not an event");
      }
      for (const auto& event : *events) records_.add(event);
    } while (input_.offset() < end && scanner_.next() == ',');
  }

  Input& input_;
  std::size_t chunk_bytes_;
  JsonScanner scanner_;
  EventParser parser_;
  KinetoRecords records_;
};

}  // namespace

Trace read_kineto(Input& input, std::size_t chunk_bytes) {
  return KinetoReader(input, chunk_bytes).read();
}

bool has_trace_events(Input& input) {
  JsonScanner scanner(input);
  if (scanner.take('[')) {
    return scanner.next() == '{' && scanner.value().find("\"ph\":") != std::string::npos;
  }
  scanner.expect('{');
  do {
    const std::string key = scanner.key();
    if (refusal_for(key) != nullptr) return false;
    if (key == "traceEvents") return true;
    scanner.skip_value();
  } while (scanner.take(','));
  return false;
}

}  // namespace kerf::import
