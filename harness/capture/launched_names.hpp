#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace kerf::capture {

/// The kernel that each recent launch call launched. Until 13.4, CUPTI gives a kernel the name of
/// an unloaded one that had its address, as happens between two of cuFFT's plans.
class LaunchedNames {
 public:
  void note(std::uint32_t correlation, std::string_view name) {
    const std::lock_guard lock(mutex_);
    auto kept = names_.find(name);
    if (kept == names_.end()) kept = names_.emplace(name).first;
    recent_.resize(kRemembered);
    recent_[correlation % kRemembered] = {correlation, &*kept};
  }

  [[nodiscard]] std::optional<std::string_view> find(std::uint32_t correlation) const {
    const std::lock_guard lock(mutex_);
    if (recent_.empty()) return std::nullopt;
    const auto [noted, name] = recent_[correlation % kRemembered];
    if (noted != correlation || name == nullptr) return std::nullopt;
    return *name;
  }

 private:
  /// Far more calls than a program makes while a record is on its way.
  static constexpr std::uint32_t kRemembered = 1 << 18;

  mutable std::mutex mutex_;
  std::set<std::string, std::less<>> names_;
  std::vector<std::pair<std::uint32_t, const std::string*>> recent_;
};

}  // namespace kerf::capture
