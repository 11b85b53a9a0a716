#include "harness/capture/system.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <vector>

namespace kerf::capture {
namespace {

constexpr std::int64_t kNsPerSecond = 1'000'000'000;

thread_local std::uint32_t thread_id = 0;

constexpr std::size_t kStateField = 0;
constexpr std::size_t kThreadsField = 17;
constexpr std::size_t kStartField = 19;

/// The fields of /proc/self/stat after the name, which is in brackets and may hold spaces.
std::vector<std::string> process_status() {
  const std::string line = read_proc_file("/proc/self/stat");
  std::vector<std::string> fields;
  for (const char letter : line.substr(line.rfind(')') + 1)) {
    if (letter == ' ') {
      fields.emplace_back();
    } else if (!fields.empty()) {
      fields.back() += letter;
    }
  }
  return fields;
}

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

bool is_last_thread() {
  const auto status = process_status();
  // A main thread that has called pthread_exit is a zombie, and still counted.
  return status.size() > kStartField && status[kStateField] == "Z" && status[kThreadsField] == "2";
}

std::optional<std::int64_t> process_start_ns() {
  const auto status = process_status();
  const std::int64_t ticks =
      status.size() > kStartField ? std::atoll(status[kStartField].c_str()) : 0;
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
