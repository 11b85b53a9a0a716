#include "reports/utf8.hpp"

#include <algorithm>

#include "reports/json.hpp"
#include "reports/report_file.hpp"

namespace kerf {

std::string valid_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; })) return std::string(text);
  return parse_json(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace), "text");
}

}  // namespace kerf
