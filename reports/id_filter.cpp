#include "reports/id_filter.hpp"

#include <fmt/format.h>

#include <regex>

#include "reports/error.hpp"
#include "reports/format.hpp"

namespace kerf {

IdFilter id_filter(const std::optional<std::string>& pattern) {
  if (!pattern) return [](const std::string&) { return true; };
  try {
    // std::regex recurses for each character, so a very long id would overflow the stack.
    return [regex = std::regex(*pattern)](const std::string& id) {
      return std::regex_search(id.substr(0, 4096), regex);
    };
  } catch (const std::regex_error& error) {
    throw InputError(fmt::format("--filter {}: not a regular expression: {}", printable(*pattern),
                                 error.what()));
  }
}

}  // namespace kerf
