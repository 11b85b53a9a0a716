#include <array>
#include <set>

#include "reports/results/readers.hpp"

namespace kerf {
namespace {

/// Inside the document and its list of benchmarks.
constexpr int kListDepth = 2;

/// The length of the string that `text` begins with, quotes included.
std::size_t string_length(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

/// Older versions leave the spelling to printf.
std::size_t not_finite_length(std::string_view text) {
  constexpr std::array<std::string_view, 8> kWords{"NaN", "-NaN", "Infinity", "-Infinity",
                                                   "nan", "-nan", "inf",      "-inf"};
  for (const auto word : kWords) {
    if (text.starts_with(word)) return word.size();
  }
  return 0;
}

}  // namespace

MendedJson mend_google_benchmark(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  int depth = 0;
  bool in_list = false;
  std::size_t whole_rows_end = 0;
  std::string_view last_string;
  std::set<std::string_view> row_keys;
  while (!text.empty()) {
    const char next = text.front();
    std::size_t length = next == '"' ? string_length(text) : not_finite_length(text);
    if (next == '"') {
      last_string = text.substr(0, length);
      out += last_string;
    } else if (length > 0) {
      out += "null";
    } else {
      length = 1;
      // Counters follow the row's own keys, so it is the second of two that is renamed.
      if (next == ':' && in_list && depth == kListDepth + 1 &&
          !row_keys.insert(last_string).second && out.ends_with('"')) {
        out.insert(out.size() - 1, " (counter)");
      }
      out += next;
      if (next == '{' || next == '[') ++depth;
      if (next == '}' || next == ']') --depth;
      const bool opens_list = next == '[' && depth == kListDepth && last_string == "\"benchmarks\"";
      in_list = opens_list || (in_list && depth >= kListDepth);
      if (opens_list || (in_list && next == '}' && depth == kListDepth)) {
        whole_rows_end = out.size();
        row_keys.clear();
      }
    }
    text.remove_prefix(length);
  }
  if (in_list) {
    out.resize(whole_rows_end);
    out += "]}";
  }
  return {std::move(out), in_list};
}

}  // namespace kerf
