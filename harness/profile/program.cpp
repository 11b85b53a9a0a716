#include "harness/profile/program.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>

#include "reports/error.hpp"

namespace kerf {
namespace {

constexpr std::array kPassedOn = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};

int checked(int result, const char* action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), action);
  return result;
}

/// A fork whose child dies with kerf, as it would have if it had been killed in kerf's place.
pid_t fork_dependent() {
  const pid_t parent = getpid();
  const pid_t child = checked(fork(), "cannot start a process");
  if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)) _exit(1);
  return child;
}

/// A terminal or a scheduler signals every process of a job, and `kill` only kerf. A signal does
/// not say which it was, and a second one often means "stop at once". So an idle process stands by
/// in the job: what it also got, the program got too.
class Bystander {
 public:
  /// The signals to be asked about must be blocked.
  Bystander() {
    checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends_.data()),
            "cannot make a socket");
    pid_ = fork_dependent();
    if (pid_ == 0) answer();
    close(ends_[1]);
  }
  ~Bystander() {
    close(ends_[0]);
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  Bystander(const Bystander&) = delete;
  Bystander& operator=(const Bystander&) = delete;

  [[nodiscard]] bool also_got(int signal) const {
    bool got = false;
    return send(ends_[0], &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
           read(ends_[0], &got, sizeof got) > 0 && got;
  }

 private:
  [[noreturn]] void answer() const {
    prctl(PR_SET_NAME, "bystander");  // `killall kerf` must miss it.
    int signal = 0;
    while (read(ends_[1], &signal, sizeof signal) > 0) {
      sigset_t asked{};
      sigemptyset(&asked);
      sigaddset(&asked, signal);
      // A scheduler goes through a job's processes one by one.
      const timespec patience = {0, 50'000'000};
      const bool got = sigtimedwait(&asked, nullptr, &patience) == signal;
      if (write(ends_[1], &got, sizeof got) < 0) break;
    }
    _exit(0);
  }

  std::array<int, 2> ends_{};
  pid_t pid_ = 0;
};

/// Blocks the signals that kerf waits for, and remembers what the program should start with.
class HeldSignals {
 public:
  HeldSignals() {
    sigemptyset(&held_);
    for (const int signal : kPassedOn) sigaddset(&held_, signal);
    sigaddset(&held_, SIGCHLD);
    sigprocmask(SIG_BLOCK, &held_, &mask_before_);
    on_child_before_ = std::signal(SIGCHLD, SIG_DFL);
  }
  ~HeldSignals() {
    // One that came as the program ended was meant for it, and must not cost the diagnosis.
    const timespec no_wait{};
    while (sigtimedwait(&held_, nullptr, &no_wait) > 0) {
    }
    restore();
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;

  [[nodiscard]] int next() const { return sigwaitinfo(&held_, nullptr); }
  void restore() const {
    std::signal(SIGCHLD, on_child_before_);
    sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
  }

 private:
  sigset_t held_{};
  sigset_t mask_before_{};
  void (*on_child_before_)(int) = nullptr;
};

pid_t start(const std::vector<std::string>& arguments,
            const std::map<std::string, std::string>& added_environment, bool output_to_stderr,
            const HeldSignals& signals) {
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (const auto& argument : arguments) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);
  std::array<int, 2> failure{};
  checked(pipe2(failure.data(), O_CLOEXEC), "cannot make a pipe");
  const pid_t child = fork_dependent();
  if (child == 0) {
    signals.restore();
    for (const auto& [name, value] : added_environment) setenv(name.c_str(), value.c_str(), 1);
    if (output_to_stderr) dup2(STDERR_FILENO, STDOUT_FILENO);
    execvp(argv[0], argv.data());
    const int error = errno;
    _exit(write(failure[1], &error, sizeof error) > 0 ? 127 : 126);
  }
  close(failure[1]);
  int error = 0;
  const bool failed = read(failure[0], &error, sizeof error) > 0;
  close(failure[0]);
  if (!failed) return child;
  waitpid(child, nullptr, 0);
  throw InputError(fmt::format("{}: cannot run it: {}", arguments.front(), std::strerror(error)));
}

}  // namespace

ProgramEnd run_in_foreground(const std::vector<std::string>& arguments,
                             const std::map<std::string, std::string>& added_environment,
                             bool output_to_stderr) {
  const HeldSignals signals;
  const Bystander bystander;
  const pid_t child = start(arguments, added_environment, output_to_stderr, signals);
  int status = 0;
  while (checked(waitpid(child, &status, WNOHANG), "cannot wait for the program") == 0) {
    const int signal = signals.next();
    if (signal > 0 && signal != SIGCHLD && !bystander.also_got(signal)) kill(child, signal);
  }
  if (WIFSIGNALED(status)) return {.signal = WTERMSIG(status)};
  return {.exit_code = WEXITSTATUS(status)};
}

int end_like(const ProgramEnd& end) {
  if (end.signal == 0) return end.exit_code;
  // kerf's core would replace the program's.
  prctl(PR_SET_DUMPABLE, 0);
  std::fflush(nullptr);
  std::signal(end.signal, SIG_DFL);
  std::raise(end.signal);
  return 128 + end.signal;
}

std::string shell_command(const std::vector<std::string>& arguments) {
  constexpr const char* kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
  std::string command;
  for (const auto& argument : arguments) {
    if (!command.empty()) command += ' ';
    if (!argument.empty() && argument.find_first_not_of(kPlain) == std::string::npos) {
      command += argument;
      continue;
    }
    command += '\'';
    for (const char c : argument) command += c == '\'' ? "'\\''" : std::string(1, c);
    command += '\'';
  }
  return command;
}

}  // namespace kerf
