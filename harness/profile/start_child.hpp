#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace kerf {

/// Gives the result of a system call. Throws std::system_error, naming `action`, if it is negative.
int checked(int result, const char* action);

struct StartedChild {
  pid_t pid = 0;
  /// Just before its exec, since forking takes longer the more memory kerf holds.
  std::chrono::steady_clock::time_point time;
};

/// Starts a program that is killed if kerf dies. `prepare` runs in the child, may set descriptors
/// below 10, and fails by giving false with errno set. Throws InputError if the program cannot run.
StartedChild start_child(const std::vector<std::string>& arguments,
                         const std::map<std::string, std::string>& added_environment,
                         const std::function<bool()>& prepare);

}  // namespace kerf
