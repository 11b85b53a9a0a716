#pragma once

#include <regex.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace kerf::capture {

/// Whether a kernel waits for other processes' kernels, and so would hang if it ran alone or twice.
bool is_collective(std::string_view kernel_name);

/// Picks the launches to count: the first few of each kernel that the filter matches.
class LaunchQuota {
 public:
  /// Throws if `filter` is not an extended regular expression.
  LaunchQuota(const std::string& filter, std::int64_t limit);
  ~LaunchQuota() { regfree(&filter_); }
  LaunchQuota(const LaunchQuota&) = delete;
  LaunchQuota& operator=(const LaunchQuota&) = delete;

  /// Uses up one launch of the kernel, if it has any left. A new `round` gives all theirs back.
  bool take(std::string_view mangled_name, std::int64_t round);

 private:
  struct Kernel {
    bool matches = false;
    std::int64_t round = 0;
    std::int64_t taken = 0;
  };

  regex_t filter_{};
  std::int64_t limit_;
  std::map<std::string, Kernel, std::less<>> kernels_;
};

}  // namespace kerf::capture
