#pragma once

#include <string>
#include <string_view>

namespace kerf {

/// `text`, with U+FFFD in place of each byte sequence that is not UTF-8.
std::string valid_utf8(std::string_view text);

}  // namespace kerf
