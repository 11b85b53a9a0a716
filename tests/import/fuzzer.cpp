// The entry point for libFuzzer, which scripts/fuzz builds. Beyond crashes, it looks for text that
// the two ways of reading Kineto events take differently, and for sound JSON that mending changes.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <sstream>

#include "harness/trace/import/json_scanner.hpp"
#include "harness/trace/import/kineto.hpp"
#include "harness/trace/import/read_trace.hpp"
#include "harness/trace/kernel_names.hpp"
#include "reports/json.hpp"

namespace kerf {
namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

std::string file_of(std::string_view bytes) {
  static const int file = memfd_create("trace", 0);
  require(ftruncate(file, 0) == 0 &&
          pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  return "/proc/self/fd/" + std::to_string(file);
}

void fuzz_sqlite(std::string_view bytes) try {
  read_trace(file_of(bytes));
} catch (const InputError&) {
}

std::optional<Trace> read_json(std::string_view bytes, std::size_t chunk_bytes) try {
  import::Input input(file_of(bytes));
  return import::read_kineto(input, chunk_bytes);
} catch (const InputError&) {
  return std::nullopt;
}

void fuzz_json(const std::string& text) {
  // Only a full chunk is parsed in place.
  const auto with_care = read_json(text, text.size() + 1);
  const auto in_place = read_json(text, text.size() / 2 + 1);
  const Json sound = Json::parse(text, nullptr, false);
  // nlohmann's parser stops at a NUL, and skips a byte order mark.
  if (sound.is_discarded() || text.find('\0') != text.npos || text.starts_with('\xEF')) return;
  require(with_care.has_value() == in_place.has_value());
  const auto same = [](const GpuOp& a, const GpuOp& b) {
    return a.start_ns == b.start_ns && a.end_ns == b.end_ns && a.name == b.name &&
           a.stream == b.stream;
  };
  require(!with_care || std::ranges::equal(with_care->ops, in_place->ops, same));
  if (!sound.is_structured() || std::ranges::count(text, '[') + std::ranges::count(text, '{') > 400)
    return;
  import::Input input(file_of(text));
  require(Json::parse(import::JsonScanner(input).value()) == sound);
}

void fuzz_names(const std::string& text) {
  std::set<std::string> names;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) names.insert(demangle(line));
  const auto short_names = short_kernel_names({names.begin(), names.end()});
  require(std::set(short_names.begin(), short_names.end()).size() == names.size());
}

}  // namespace
}  // namespace kerf

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string text(data, size);
  if (text.starts_with("SQLite")) {
    kerf::fuzz_sqlite(text);
  } else if (text.starts_with('{') || text.starts_with('[')) {
    kerf::fuzz_json(text);
  } else {
    kerf::fuzz_names(text);
  }
  return 0;
}
