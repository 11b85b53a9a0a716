#include "harness/capture/system.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <memory>

namespace kerf::capture {
namespace {

constexpr std::int64_t kNsPerSecond = 1'000'000'000;

thread_local std::uint32_t thread_id = 0;

}  // namespace

std::int64_t now_ns(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * kNsPerSecond + time.tv_nsec;
}

std::uint32_t this_thread() {
  if (thread_id == 0) thread_id = syscall(SYS_gettid);
  return thread_id;
}

void forget_this_thread() { thread_id = 0; }

std::optional<std::int64_t> process_start_ns() {
  // Field 22 is the start in ticks since boot. Field 2, the name in brackets, may hold spaces.
  const std::string status = read_proc_file("/proc/self/stat");
  std::size_t space = status.rfind(')');
  for (int field = 2; field < 22 && space != std::string::npos; ++field) {
    space = status.find(' ', space + 1);
  }
  if (space == std::string::npos) return std::nullopt;
  const std::int64_t ticks = std::strtoll(&status[space], nullptr, 10);
  if (ticks == 0) return std::nullopt;
  return now_ns() - now_ns(CLOCK_BOOTTIME) + ticks * (kNsPerSecond / sysconf(_SC_CLK_TCK));
}

std::string read_proc_file(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  std::array<char, 1024> text{};
  const ssize_t size = read(file, text.data(), text.size());
  close(file);
  return {text.data(), size > 0 ? static_cast<std::size_t>(size) : 0};
}

std::thread start_quiet_thread(const char* name, std::function<void()> body) {
  sigset_t all{};
  sigset_t before{};
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const auto restore = [](const sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); };
  const std::unique_ptr<const sigset_t, decltype(restore)> restorer(&before);
  return std::thread([name, body = std::move(body)] {
    pthread_setname_np(pthread_self(), name);
    body();
  });
}

}  // namespace kerf::capture
