#include "harness/profile/program.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <thread>

#include "harness/profile/start_child.hpp"

namespace kerf {
namespace {

/// A terminal or a scheduler signals every process of a job, and `kill` only kerf. A signal does
/// not say which it was, and a second one often means "stop at once". So an idle process stands by
/// in the job, and dies of what was sent to all. It is not a kerf, so `killall kerf` misses it.
class Bystander {
 public:
  Bystander() : pid_(start()) {}
  ~Bystander() {
    if (pid_ == 0) return;
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  Bystander(const Bystander&) = delete;
  Bystander& operator=(const Bystander&) = delete;

  bool also_got(int signal) {
    // A scheduler goes through a job's processes one by one.
    constexpr int kPatienceMs = 50;
    for (int waited_ms = 0; waited_ms < kPatienceMs; ++waited_ms) {
      if (int status = 0; waitpid(pid_, &status, WNOHANG) == pid_) {
        pid_ = 0;
        pid_ = start();
        return WIFSIGNALED(status) && WTERMSIG(status) == signal;
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return false;
  }

 private:
  static pid_t start() {
    const auto prepare = [] {
      for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
      sigset_t none{};
      sigemptyset(&none);
      const rlimit no_core{};
      return setrlimit(RLIMIT_CORE, &no_core) == 0 && sigprocmask(SIG_SETMASK, &none, nullptr) == 0;
    };
    return start_child({"/bin/sleep", "1000000000"}, {}, prepare).pid;
  }

  pid_t pid_;
};

/// Blocks every signal that would end kerf, and remembers what the program should start with.
class HeldSignals {
 public:
  HeldSignals() {
    sigfillset(&held_);
    for (const int harmless : {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGWINCH, SIGURG}) {
      sigdelset(&held_, harmless);
    }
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

  [[nodiscard]] siginfo_t next() const {
    siginfo_t signal{};
    while (sigwaitinfo(&held_, &signal) < 0) {
    }
    return signal;
  }
  void restore() const {
    std::signal(SIGCHLD, on_child_before_);
    sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
  }

 private:
  sigset_t held_{};
  sigset_t mask_before_{};
  void (*on_child_before_)(int) = nullptr;
};

}  // namespace

ProgramEnd run_in_foreground(const std::vector<std::string>& arguments,
                             const std::map<std::string, std::string>& added_environment,
                             bool output_to_stderr) {
  const HeldSignals signals;
  Bystander bystander;
  const pid_t child = start_child(arguments, added_environment, [&] {
                        signals.restore();
                        return !output_to_stderr || dup2(STDERR_FILENO, STDOUT_FILENO) >= 0;
                      }).pid;
  int status = 0;
  while (checked(waitpid(child, &status, WNOHANG), "wait for the program") == 0) {
    const siginfo_t signal = signals.next();
    if (signal.si_signo == SIGCHLD) continue;
    const bool to_job = bystander.also_got(signal.si_signo);
    if (signal.si_pid == child) continue;
    if (!to_job) {
      kill(child, signal.si_signo);
    } else if (getpgid(child) == child) {
      // It has left the job for a group of its own, as `timeout` does.
      kill(-child, signal.si_signo);
    }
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
