#pragma once

#include <nlohmann/json_fwd.hpp>

namespace kerf {

/// Keeps keys in the order written, so that a report reads from the top.
using Json = nlohmann::ordered_json;

}  // namespace kerf

/// Declares a record's conversions; KERF_JSON_RECORD or KERF_JSON_ENUM in a .cpp defines them.
#define KERF_DECLARE_JSON(Type)                \
  void to_json(Json& json, const Type& value); \
  void from_json(const Json& json, Type& value)  // NOLINT(bugprone-macro-parentheses)
