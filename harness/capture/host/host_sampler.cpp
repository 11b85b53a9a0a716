#include "harness/capture/host/host_sampler.hpp"

#include <pthread.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>

#include "harness/capture/host/unwind.hpp"
#include "harness/capture/system.hpp"

namespace kerf::capture {
namespace {

constexpr std::size_t kMostThreads = 64;
/// Linux looks at processor-time timers only on its own tick.
constexpr std::int64_t kSlowestKernelTickNs = 10'000'000;
/// A thread that blocks our signal gives no stack, and its samples cannot wait for ever.
constexpr std::size_t kMostUnnamedSamples = 2500;

/// Unwinding takes the dynamic loader's lock, which a fork would leave locked in the child.
std::mutex& no_fork_mutex() {
  static std::mutex mutex;
  static const int registered =
      pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
  (void)registered;
  return mutex;
}

/// Empty if the thread has just ended.
std::string system_call_of(std::uint32_t thread) {
  return read_proc_file("/proc/self/task/" + std::to_string(thread) + "/syscall");
}

Wait wait_of(long system_call, std::uintptr_t first_argument) {
  switch (system_call) {
    case -1:  // In a page fault.
    case SYS_mmap:
    case SYS_munmap:
    case SYS_madvise:
    case SYS_brk:
      return Wait::nothing;
    case SYS_openat:
    case SYS_close:
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_sync:
    case SYS_msync:
    case SYS_ftruncate:
    case SYS_newfstatat:
    case SYS_getdents64:
    case SYS_io_getevents:
      return Wait::file;
    case SYS_read:
    case SYS_write:
    case SYS_pread64:
    case SYS_pwrite64:
    case SYS_readv:
    case SYS_writev:
    case SYS_preadv:
    case SYS_pwritev: {
      // By its name in /proc: asking a network file system about the file could block us too.
      std::error_code closed;
      const std::string target = std::filesystem::read_symlink(
          "/proc/self/fd/" + std::to_string(static_cast<int>(first_argument)), closed);
      return target.starts_with('/') && !target.starts_with("/dev/") ? Wait::file : Wait::other;
    }
    default:
      return Wait::other;
  }
}

}  // namespace

void HostSampler::watch(std::uint32_t thread) {
  const std::lock_guard lock(mutex_);
  if (stopping_) return;
  newcomers_.push_back(thread);
  if (!thread_.joinable()) {
    thread_ = start_quiet_thread("kerf-sample", [this] {
      sink_.guard([this] { run(); });
      stopping_ = true;
      watched_.clear();
    });
  }
}

void HostSampler::stop() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  lock.unlock();
  if (thread_.joinable()) thread_.join();
}

void HostSampler::run() {
  if (system_call_of(this_thread()).empty()) {
    throw std::runtime_error("kerf could not sample the host: /proc/self/task is unreadable");
  }
  sink_.add(trace_file::SamplePeriod{kPeriodNs});
  constexpr std::chrono::nanoseconds kPeriod(kPeriodNs);
  for (auto due = std::chrono::steady_clock::now(); !stopping_;
       due = std::max(due + kPeriod, std::chrono::steady_clock::now())) {
    std::this_thread::sleep_until(due);
    std::unique_lock lock(mutex_);
    for (const std::uint32_t thread : std::exchange(newcomers_, {})) {
      if (watched_.size() < kMostThreads) watched_.try_emplace(thread, thread);
    }
    lock.unlock();
    const std::int64_t time_ns = now_ns();
    for (auto thread = watched_.begin(); thread != watched_.end();) {
      thread = sample(thread->second, time_ns) ? std::next(thread) : watched_.erase(thread);
    }
  }
}

bool HostSampler::sample(Watched& thread, std::int64_t time_ns) {
  const std::int64_t cpu_ns = now_ns(cpu_clock_of(thread.id));
  if (cpu_ns == 0) return false;
  const bool has_run = std::exchange(thread.cpu_ns, cpu_ns) != cpu_ns;
  const bool gives_stacks = thread.timer.works();
  if (const StackCopy* stack = thread.timer.copy()) {
    // The stack is true of its own instant, and of older ones only if one system call spans them.
    for (std::int64_t& seen_ns : thread.unnamed_ns) {
      if (stack->time_ns - seen_ns < kSlowestKernelTickNs) seen_ns = stack->time_ns;
    }
    if (!thread.unnamed_ns.empty()) name_samples(thread, describe(*stack, Wait::nothing));
    thread.timer.release();
  }
  if (has_run || !window_.is_open(time_ns)) thread.waiting.reset();
  if (!window_.is_open(time_ns)) return true;
  if (!thread.waiting) thread.waiting = look_at_waiting(thread.id);
  if (thread.waiting) {
    // A write that first ran and now waits for the disk is one call. Other running is not.
    if (thread.waiting->state != HostState::file_io) name_samples(thread, {});
    thread.unnamed_ns.push_back(time_ns);
    name_samples(thread, *thread.waiting);
  } else {
    thread.unnamed_ns.push_back(time_ns);
    if (!gives_stacks || thread.unnamed_ns.size() > kMostUnnamedSamples) name_samples(thread, {});
  }
  return true;
}

std::optional<HostActivity> HostSampler::look_at_waiting(std::uint32_t thread) {
  // "running", or the system call, its arguments if it is one, the stack pointer and the counter.
  const std::string line = system_call_of(thread);
  if (line.empty() || line.starts_with("running")) return std::nullopt;
  char* rest = nullptr;
  const long system_call = std::strtol(line.c_str(), &rest, 10);
  std::vector<std::uintptr_t> words;
  while (*rest == ' ') words.push_back(std::strtoull(rest + 1, &rest, 16));
  if (words.size() < 2) return std::nullopt;
  waiting_stack_.sp = words[words.size() - 2];
  waiting_stack_.pc = words.back();
  waiting_stack_.fill();
  return describe(waiting_stack_, wait_of(system_call, words.front()));
}

HostActivity HostSampler::describe(const StackCopy& stack, Wait wait) {
  std::unique_lock lock(no_fork_mutex());
  const std::vector<std::uintptr_t> addresses = unwind(stack, code_);
  std::vector<CodeFile*> files;
  files.reserve(addresses.size());
  for (const std::uintptr_t address : addresses) files.push_back(code_.at(address).file);
  lock.unlock();
  std::vector<Frame> frames(addresses.size());
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (files[i] == nullptr) continue;
    frames[i] = {files[i]->name(), files[i]->symbol_at(addresses[i]), files[i]->is_program()};
  }
  return describe_activity(frames, wait);
}

void HostSampler::name_samples(Watched& thread, const HostActivity& activity) {
  sink_.write([&](trace_file::Writer& writer) {
    for (const std::int64_t time_ns : thread.unnamed_ns) {
      writer.add(HostSample{.time_ns = time_ns,
                            .function = writer.name(activity.function),
                            .caller = writer.name(activity.caller),
                            .thread = thread.id,
                            .state = activity.state});
    }
  });
  thread.unnamed_ns.clear();
}

}  // namespace kerf::capture
