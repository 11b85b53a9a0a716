#include "harness/capture/host/stack_timer.hpp"

#include <sys/utsname.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "harness/capture/system.hpp"

namespace kerf::capture {

struct StackTimer::Mailbox {
  std::atomic<bool> taken = false;
  std::atomic<bool> full = false;
  StackCopy stack;
};

namespace {

/// Ignored by default, so one that is still pending at an exec does no harm.
constexpr int kSignal = SIGURG;

/// Never freed: a signal may be on its way when its timer goes. Untouched ones take no memory.
std::array<StackTimer::Mailbox, 64> mailboxes;

#ifdef __x86_64__
void copy_stack(int /*signal*/, siginfo_t* info, void* context) {
  const auto index = static_cast<std::size_t>(info->si_value.sival_int);
  if (info->si_code != SI_TIMER || index >= mailboxes.size() || mailboxes[index].full) return;
  const int error = errno;
  const auto& registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  StackCopy& stack = mailboxes[index].stack;
  stack.time_ns = now_ns();
  stack.pc = registers[REG_RIP];
  stack.sp = registers[REG_RSP];
  stack.fp = registers[REG_RBP];
  stack.fill();
  mailboxes[index].full = true;
  errno = error;
}

/// Before 5.10 the signal came from the timer interrupt, and could land in a system call.
bool signals_spare_system_calls() {
  utsname system{};
  uname(&system);
  char* dot = nullptr;
  const long major = std::strtol(system.release, &dot, 10);
  return std::pair(major, std::strtol(dot + 1, nullptr, 10)) >= std::pair(5L, 10L);
}

bool owns_signal() {
  static const bool harmless = signals_spare_system_calls();
  struct sigaction action {};
  sigaction(kSignal, nullptr, &action);
  if (!harmless || action.sa_handler != SIG_DFL) return action.sa_sigaction == copy_stack;
  action.sa_sigaction = copy_stack;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  return sigaction(kSignal, &action, nullptr) == 0;
}
#else
bool owns_signal() { return false; }
#endif

}  // namespace

clockid_t cpu_clock_of(std::uint32_t thread) {
  // As pthread_getcpuclockid makes it, which takes no thread id.
  constexpr std::uint32_t kOfOneThread = 6;
  return static_cast<clockid_t>(~thread << 3 | kOfOneThread);
}

StackTimer::StackTimer(std::uint32_t thread, std::int64_t period_ns) {
  if (!owns_signal()) return;
  auto* const free =
      std::ranges::find_if(mailboxes, [](Mailbox& box) { return !box.taken.exchange(true); });
  if (free == mailboxes.end()) return;
  mailbox_ = free;
  release();
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kSignal;
  event.sigev_value.sival_int = static_cast<int>(free - mailboxes.begin());
  event._sigev_un._tid = static_cast<pid_t>(thread);
  timer_t timer{};
  if (timer_create(cpu_clock_of(thread), &event, &timer) != 0) return;
  timer_ = timer;
  const itimerspec period = {{0, period_ns}, {0, period_ns}};
  timer_settime(timer, 0, &period, nullptr);
}

StackTimer::~StackTimer() {
  if (timer_) timer_delete(*timer_);
  if (mailbox_ != nullptr) mailbox_->taken = false;
}

bool StackTimer::works() {
  if (timer_ && !owns_signal()) timer_delete(*std::exchange(timer_, std::nullopt));
  return timer_.has_value();
}

const StackCopy* StackTimer::copy() const {
  return mailbox_ != nullptr && mailbox_->full ? &mailbox_->stack : nullptr;
}

void StackTimer::release() { mailbox_->full = false; }

}  // namespace kerf::capture
