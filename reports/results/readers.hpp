#pragma once

#include <string_view>

#include "reports/json.hpp"
#include "reports/results/results.hpp"

namespace kerf {

struct MendedJson {
  std::string text;
  /// The program died before it closed the file. Its whole rows are kept.
  bool cut = false;
};

/// Makes JSON of what Google Benchmark writes: bare NaN and Infinity, a counter named like one of
/// its row's own keys, and no end.
MendedJson mend_google_benchmark(std::string_view text);

// Both throw FieldError.
Results read_google_benchmark(const Json& json);
std::vector<Results> read_nvbench(const Json& json, const std::filesystem::path& path);

/// The value of `key`, or `fallback` if it is absent or null.
template <class T>
T field_or(const Json& json, const char* key, T fallback) {
  std::optional<T> value;
  read_field(json, key, value);
  return value.value_or(std::move(fallback));
}

template <class T>
T required_field(const Json& json, const char* key) {
  std::optional<T> value;
  read_field(json, key, value);
  if (!value) throw FieldError(key, "missing");
  return *value;
}

/// Calls `visit(key, value)` for each item of the list or object at `key`, and names the item in
/// what that throws.
template <class Visit>
void for_each_item(const Json& json, const char* key, Visit visit) {
  if (!json.contains(key) || json[key].is_null()) return;
  if (!json[key].is_structured()) throw FieldError(key, "not a list");
  for (const auto& item : json[key].items()) {
    try {
      if (!item.value().is_object()) throw InputError("not an object");
      visit(item.key(), item.value());
    } catch (...) {
      rethrow_inside((std::string(key) + '[' + item.key() + ']').c_str());
    }
  }
}

/// Keeps apart the cases of one file that share a name: "name", "name (2)"...
std::string numbered(const std::string& name, std::size_t number);

Timing one_process(double time_ns, std::int64_t samples, std::optional<double> noise);
/// `samples_ns` must not be empty.
Timing one_process(const std::vector<double>& samples_ns);

}  // namespace kerf
