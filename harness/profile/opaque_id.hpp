#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kerf {

/// Twelve hex digits that are equal for equal bytes, in every build, and too few to recover them.
inline std::string opaque_id(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (const char byte : bytes) hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x100000001b3;
  std::string digits;
  for (int shift = 44; shift >= 0; shift -= 4) digits += "0123456789abcdef"[(hash >> shift) & 15];
  return digits;
}

}  // namespace kerf
