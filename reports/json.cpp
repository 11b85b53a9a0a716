#include "reports/json.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace kerf {

void rethrow_inside(const char* key) {
  try {
    throw;
  } catch (const FieldError& inner) {
    const std::string_view text = inner.what();
    const auto colon = text.find(": ");
    throw FieldError(fmt::format("{}.{}", key, text.substr(0, colon)),
                     std::string(text.substr(colon + 2)));
  } catch (const InputError& error) {
    throw FieldError(key, error.what());
  } catch (const Json::exception& error) {
    const std::string_view text = error.what();
    throw FieldError(key, std::string(text.substr(text.find("] ") + 2)));
  }
}

std::size_t enum_index(const Json& json, std::initializer_list<std::string_view> names) {
  const auto name = json.get<std::string>();
  const auto* found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    throw InputError(fmt::format("{} is not one of {}", json.dump(),
                                 fmt::join(names.begin(), names.end(), ", ")));
  }
  return found - names.begin();
}

}  // namespace kerf
