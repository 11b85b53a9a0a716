#include "harness/profile/permission.hpp"

#include <cstdint>
#include <fstream>
#include <optional>
#include <string>

namespace kerf {

namespace fs = std::filesystem;

namespace {

/// The hexadecimal number after the word `key`.
std::optional<std::uint64_t> value_in(const fs::path& path, std::string_view key) {
  std::ifstream file(path);
  std::uint64_t value = 0;
  for (std::string word; file >> word;) {
    if (word == key && file >> std::hex >> value) return value;
  }
  return std::nullopt;
}

}  // namespace

bool counters_are_forbidden(const fs::path& proc) {
  constexpr std::uint64_t kSysAdminOrPerfmon = (1ULL << 21) | (1ULL << 38);
  const fs::path driver = proc / "driver/nvidia";
  const auto capabilities = value_in(proc / "self/status", "CapEff:");
  // A driver that has this file can also grant counters to single users.
  std::error_code absent;
  return value_in(driver / "params", "RmProfilingAdminOnly:") == 1U && capabilities &&
         (*capabilities & kSysAdminOrPerfmon) == 0 &&
         !fs::exists(driver / "capabilities/profiler-device", absent);
}

}  // namespace kerf
