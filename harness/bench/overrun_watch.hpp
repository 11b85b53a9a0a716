#pragma once

#include <algorithm>

namespace kerf {

/// Tells from a case's first invocations whether its body leaves work on a stream that it does not
/// join. A stop event misses such work, so the device is still busy after it.
class OverrunWatch {
 public:
  [[nodiscard]] bool unjoined() const { return unjoined_; }
  [[nodiscard]] bool wants_more() const { return !unjoined_ && seen_ < kInvocations; }

  /// How much longer the wait after the stop event took than a wait for an idle device.
  void add(double overrun_s, double invocation_s) {
    ++seen_;
    // After a long body the driver's code has left the host's caches, and any first wait is slower.
    short_overruns_ += overrun_s > std::max(kShortSeconds, 0.01 * invocation_s) ? 1 : 0;
    long_in_a_row_ = overrun_s > kLongSeconds ? long_in_a_row_ + 1 : 0;
    // A slow case may warm up only twice, and one long wait may be the host's own doing.
    unjoined_ = long_in_a_row_ == 2 || short_overruns_ == kInvocations - 2;
  }

 private:
  static constexpr int kInvocations = 9;
  static constexpr double kShortSeconds = 2.5e-6;
  static constexpr double kLongSeconds = 50e-6;

  int seen_ = 0;
  int short_overruns_ = 0;
  int long_in_a_row_ = 0;
  bool unjoined_ = false;
};

}  // namespace kerf
