#include "harness/profile/start_child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <tuple>

#include "reports/error.hpp"
#include "reports/format.hpp"

namespace kerf {
namespace {

constexpr int kFirstOwnDescriptor = 10;

std::vector<std::string> environment_with(const std::map<std::string, std::string>& added) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!added.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : added) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const auto& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

int checked(int result, const char* action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), action);
  return result;
}

StartedChild start_child(const std::vector<std::string>& arguments,
                         const std::map<std::string, std::string>& added_environment,
                         const std::function<bool()>& prepare) {
  const auto environment = environment_with(added_environment);
  auto envp = pointers_to(environment);
  const auto argv = pointers_to(arguments);
  // Carries the time of the exec, and then errno if there was none.
  std::array<int, 2> report{};
  checked(pipe2(report.data(), O_CLOEXEC), "open a pipe");
  const pid_t parent = getpid();
  StartedChild child = {checked(fork(), "start a process"), std::chrono::steady_clock::now()};
  if (child.pid == 0) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) _exit(127);
    const int to_parent = fcntl(report[1], F_DUPFD_CLOEXEC, kFirstOwnDescriptor);
    int error = prepare() ? 0 : errno;
    const auto now = std::chrono::steady_clock::now();
    std::ignore = write(to_parent, &now, sizeof now);
    if (error == 0) {
      environ = envp.data();
      execvp(argv[0], argv.data());
      error = errno;
    }
    std::ignore = write(to_parent, &error, sizeof error);
    _exit(127);
  }
  close(report[1]);
  int error = 0;
  std::ignore = read(report[0], &child.time, sizeof child.time);
  std::ignore = read(report[0], &error, sizeof error);
  close(report[0]);
  if (error == 0) return child;
  waitpid(child.pid, nullptr, 0);
  const std::string name = std::filesystem::path(arguments.front()).filename();
  throw InputError(fmt::format("cannot run {}: {}", printable(name), std::strerror(error)));
}

}  // namespace kerf
