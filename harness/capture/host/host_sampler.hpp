#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "harness/capture/host/code_map.hpp"
#include "harness/capture/host/host_activity.hpp"
#include "harness/capture/host/stack_timer.hpp"
#include "harness/capture/trace_sink.hpp"
#include "harness/capture/window.hpp"

namespace kerf::capture {

/// Samples what some threads are doing, by the wall clock, from a thread of its own. A thread that
/// waits is read from outside and never woken; one that runs gives its stack to a StackTimer.
class HostSampler {
 public:
  static constexpr std::int64_t kPeriodNs = 2'000'000;

  HostSampler(TraceSink& sink, const Window& window) : sink_(sink), window_(window) {}
  ~HostSampler() { stop(); }
  HostSampler(const HostSampler&) = delete;
  HostSampler& operator=(const HostSampler&) = delete;

  /// Samples this thread too, until it ends.
  void watch(std::uint32_t thread);
  void stop();

 private:
  struct Watched {
    explicit Watched(std::uint32_t thread) : id(thread), timer(thread, kPeriodNs) {}

    std::uint32_t id;
    StackTimer timer;
    /// When it was seen running since its last stack. A long system call gives one only at its end.
    std::vector<std::int64_t> unnamed_ns;
    /// What it was last seen waiting in, and its processor time then.
    std::optional<HostActivity> waiting;
    std::int64_t cpu_ns = 0;
  };

  void run();
  /// False once the thread has ended.
  bool sample(Watched& thread, std::int64_t time_ns);
  std::optional<HostActivity> look_at_waiting(std::uint32_t thread);
  HostActivity describe(const StackCopy& stack, Wait wait);
  void name_samples(Watched& thread, const HostActivity& activity);

  TraceSink& sink_;
  const Window& window_;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  std::vector<std::uint32_t> newcomers_;
  std::thread thread_;
  // The rest belongs to that thread.
  std::map<std::uint32_t, Watched> watched_;
  CodeMap code_;
  StackCopy waiting_stack_;
};

}  // namespace kerf::capture
