#include "harness/runner/child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>

#include <thread>
#include <utility>

#include "harness/profile/start_child.hpp"
#include "harness/protocol/messages.hpp"
#include "reports/format.hpp"

namespace kerf {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr std::size_t kTailLines = 10;
constexpr std::size_t kTailColumns = 300;
constexpr std::size_t kKeptBytes = std::size_t{64} << 20;
constexpr int kPipeBytes = 1 << 20;

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor() { reset(); }
  [[nodiscard]] int get() const { return number_; }
  void reset() {
    if (number_ >= 0) close(std::exchange(number_, -1));
  }

 private:
  int number_;
};

/// Moved above the numbers that the child gives out, so that setting one cannot close another.
Descriptor lifted(int number, const char* action) {
  const Descriptor low(checked(number, action));
  return Descriptor(checked(fcntl(number, F_DUPFD_CLOEXEC, protocol::kChannel + 1), action));
}

struct Pipe {
  Descriptor read;
  Descriptor write;
};

Pipe open_pipe() {
  std::array<int, 2> ends{};
  checked(pipe(ends.data()), "open a pipe");
  return {lifted(ends[0], "open a pipe"), lifted(ends[1], "open a pipe")};
}

/// Gathers what comes through a pipe. It does no more, since a program that has to wait for its
/// reader is timed as slower than it is.
class Gatherer {
 public:
  explicit Gatherer(Descriptor source) : source_(std::move(source)), chunk_(kPipeBytes) {
    fcntl(source_.get(), F_SETFL, O_NONBLOCK);
    fcntl(source_.get(), F_SETPIPE_SZ, kPipeBytes);
  }
  [[nodiscard]] pollfd watch() const { return {source_.get(), POLLIN, 0}; }

  /// Reads what the pipe can hold, so that a child which never stops writing can still time out.
  std::size_t pump() {
    const auto size = read(source_.get(), chunk_.data(), chunk_.size());
    if (size == 0) source_.reset();
    if (size <= 0) return 0;
    if (text.size() + size > kKeptBytes) text.erase(0, kKeptBytes / 2);
    text.append(chunk_.data(), size);
    return size;
  }

  std::string text;

 private:
  Descriptor source_;
  std::vector<char> chunk_;
};

/// Calls `on_line` for each whole line, and gives the length of them all.
std::size_t for_each_line(std::string_view text,
                          const std::function<void(std::string_view)>& on_line) {
  std::size_t start = 0;
  for (std::size_t end = 0; (end = text.find('\n', start)) != std::string_view::npos;
       start = end + 1) {
    on_line(text.substr(start, end - start));
  }
  return start;
}

std::string tail_of(std::string_view output) {
  std::vector<std::string> lines;
  while (!output.empty() && lines.size() < kTailLines) {
    const auto line = pop_last_line(output);
    if (!line.empty()) lines.push_back(shorten(printable(line), kTailColumns));
  }
  return fmt::format("{}", fmt::join(lines.rbegin(), lines.rend(), "\n"));
}

/// While it lives, these signals wait on a descriptor in place of ending this process.
class Signals {
 public:
  Signals() : descriptor_(open()) {}
  ~Signals() { restore(); }
  void restore() const { sigprocmask(SIG_SETMASK, &before_, nullptr); }
  [[nodiscard]] pollfd watch() const { return {descriptor_.get(), POLLIN, 0}; }
  void throw_if_interrupted() const {
    for (signalfd_siginfo info{}; read(descriptor_.get(), &info, sizeof info) > 0;) {
      if (info.ssi_signo != SIGCHLD) throw Interrupted(static_cast<int>(info.ssi_signo));
    }
  }

 private:
  Descriptor open() {
    // Ignored, as a parent may have left it, it would discard the child's status.
    std::signal(SIGCHLD, SIG_DFL);
    sigset_t set;
    sigemptyset(&set);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGCHLD}) {
      struct sigaction action {};
      sigaction(signal, nullptr, &action);
      if (action.sa_handler != SIG_IGN) sigaddset(&set, signal);  // As under nohup.
    }
    sigprocmask(SIG_BLOCK, &set, &before_);
    return lifted(signalfd(-1, &set, SFD_NONBLOCK), "watch for signals");
  }

  sigset_t before_{};
  Descriptor descriptor_;
};

/// A child and its process group, which are gone when this object is.
class Group {
 public:
  explicit Group(pid_t leader) : leader_(leader) {}
  Group(const Group&) = delete;
  ~Group() {
    // A launcher such as mpirun needs a moment to end the tasks that it keeps in other groups.
    if (!ended()) kill(-leader_, SIGTERM);
    for (int wait = 0; wait < 100 && !ended(); ++wait) std::this_thread::sleep_for(10ms);
    kill(-leader_, SIGKILL);
    waitpid(leader_, nullptr, 0);
  }

  /// The leader is not reaped here, so that its number stays the group's until the end.
  bool ended() {
    status_.si_pid = 0;
    return waitid(P_PID, leader_, &status_, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           status_.si_pid != 0;
  }

  [[nodiscard]] std::string failure() const {
    const int status = status_.si_status;
    if (status_.si_code == CLD_EXITED)
      return status == 0 ? "" : fmt::format("exited with {}", status);
    if (status == SIGKILL) return "was killed, perhaps for lack of memory";
    return fmt::format("crashed ({})", strsignal(status));
  }

 private:
  pid_t leader_;
  siginfo_t status_{};
};

Descriptor file_holding(const std::string& text) {
  auto file = lifted(memfd_create("input", 0), "make the child's input");
  checked(static_cast<int>(pwrite(file.get(), text.data(), text.size(), 0)),
          "write the child's input");
  return file;
}

}  // namespace

std::string_view pop_last_line(std::string_view& text) {
  const auto end_of_previous = text.find_last_of("\r\n");
  const auto line = text.substr(end_of_previous + 1);
  text = text.substr(0, end_of_previous == std::string_view::npos ? 0 : end_of_previous);
  return line;
}

ChildResult run_child(const ChildOptions& options) {
  const auto input = file_holding(options.input);
  auto output = open_pipe();
  auto channel = open_pipe();
  const Signals signals;

  const auto [pid, start] = start_child(options.arguments, options.environment, [&] {
    setpgid(0, 0);
    signals.restore();
    dup2(input.get(), STDIN_FILENO);
    dup2(output.write.get(), STDOUT_FILENO);
    dup2(output.write.get(), STDERR_FILENO);
    if (options.on_message) dup2(channel.write.get(), protocol::kChannel);
    return options.folder.empty() || chdir(options.folder.c_str()) == 0;
  });
  Group group(pid);
  for (auto* pipe : {&output, &channel}) pipe->write.reset();

  auto last_message = start;
  Gatherer messages(std::move(channel.read));
  Gatherer lines(std::move(output.read));
  ChildResult result;
  while (true) {
    std::array watched = {messages.watch(), lines.watch(), signals.watch()};
    if (poll(watched.data(), watched.size(), 50) == 0 && options.on_idle) options.on_idle();
    signals.throw_if_interrupted();
    const bool ended = group.ended();
    const auto now = Clock::now();
    result.wall_ns = std::chrono::duration<double, std::nano>(now - start).count();
    lines.pump();
    if (messages.pump() > 0) {
      messages.text.erase(0, for_each_line(messages.text, options.on_message));
      last_message = Clock::now();
    }
    if (ended) {
      result.failure = group.failure();
      break;
    }
    if (std::chrono::duration<double>(now - last_message).count() > options.timeout_s) {
      result.failure = fmt::format("hung: no result in {:.0f} s (--timeout)", options.timeout_s);
      break;
    }
  }
  result.output = std::move(lines.text);
  result.output_tail = tail_of(result.output);
  return result;
}

}  // namespace kerf
