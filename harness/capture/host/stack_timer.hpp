#pragma once

#include <atomic>
#include <cstdint>
#include <ctime>
#include <optional>

#include "harness/capture/host/stack.hpp"

namespace kerf::capture {

/// The clock of the processor time that a thread of this process has used.
clockid_t cpu_clock_of(std::uint32_t thread);

/// Has a running thread copy its own stack, from a signal on its processor-time clock. Linux
/// raises such a signal only as the thread returns to its own code, so no system call is ever cut
/// short. Where that is not so, or the program has a use for the signal, nothing is copied.
class StackTimer {
 public:
  StackTimer(std::uint32_t thread, std::int64_t period_ns);
  ~StackTimer();
  StackTimer(const StackTimer&) = delete;
  StackTimer& operator=(const StackTimer&) = delete;

  /// Whether copies will come.
  bool works();
  /// The copy since the last `release`, or null.
  [[nodiscard]] const StackCopy* copy() const;
  void release();

  struct Mailbox;

 private:
  Mailbox* mailbox_ = nullptr;
  std::optional<timer_t> timer_;
};

}  // namespace kerf::capture
