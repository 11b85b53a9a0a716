#pragma once

#include <algorithm>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "reports/error.hpp"
#include "reports/json_fwd.hpp"

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(kerf::Json& json, const std::optional<T>& value) {
    json = value ? kerf::Json(*value) : kerf::Json(nullptr);
  }
  static void from_json(const kerf::Json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional<T>(json.get<T>());
  }
};

namespace kerf {

/// A value of the wrong type, with its place in the document: `cases.time_ns`.
class FieldError : public InputError {
 public:
  FieldError(const std::string& path, const std::string& problem)
      : InputError(path + ": " + problem) {}
};

/// Rethrows the exception in flight with `key` added to the front of its path.
[[noreturn]] void rethrow_inside(const char* key);

/// An absent key leaves the default, so that files written before a field existed still open.
template <class T>
void read_field(const Json& json, const char* key, T& field) {
  const auto found = json.get_ref<const Json::object_t&>().find(key);
  if (found == json.get_ref<const Json::object_t&>().end()) return;
  try {
    field = found->second.template get<T>();
  } catch (...) {
    rethrow_inside(key);
  }
}

/// The enumerator whose name `json` holds, given the names in the enumerators' order.
std::size_t enum_index(const Json& json, std::initializer_list<std::string_view> names);

}  // namespace kerf

// NOLINTBEGIN(bugprone-macro-parentheses)
#define KERF_JSON_WRITE(field) json[#field] = value.field;
#define KERF_JSON_READ(field) read_field(json, #field, value.field);

#define KERF_JSON_RECORD(Type, ...)                                         \
  void to_json(Json& json, const Type& value) {                             \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(KERF_JSON_WRITE, __VA_ARGS__)) \
  }                                                                         \
  void from_json(const Json& json, Type& value) {                           \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(KERF_JSON_READ, __VA_ARGS__))  \
  }

/// Takes the names in the order of the enumerators. An unknown name is an error.
#define KERF_JSON_ENUM(Type, ...)                                     \
  void to_json(Json& json, const Type& value) {                       \
    const std::initializer_list<std::string_view> names{__VA_ARGS__}; \
    json = names.begin()[static_cast<std::size_t>(value)];            \
  }                                                                   \
  void from_json(const Json& json, Type& value) {                     \
    value = static_cast<Type>(enum_index(json, {__VA_ARGS__}));       \
  }
// NOLINTEND(bugprone-macro-parentheses)
