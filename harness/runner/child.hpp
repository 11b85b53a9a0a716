#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace kerf {

struct ChildOptions {
  /// Run without a shell; the first is looked up on PATH.
  std::vector<std::string> arguments;
  /// Added to this process's environment.
  std::map<std::string, std::string> environment;
  /// Its working folder; empty for this process's.
  std::filesystem::path folder;
  /// Its standard input.
  std::string input;
  /// The child is killed after this long without a line on its channel.
  double timeout_s = 300;
  /// Hears each line that the child writes to descriptor 3.
  std::function<void(std::string_view)> on_message;
  /// Called about 20 times a second while the child is silent.
  std::function<void()> on_idle;
};

struct ChildResult {
  /// Empty if it exited with 0; else "exited with 3", "crashed (Segmentation fault)" or "hung ...".
  std::string failure;
  /// Its standard output and error; of more than 64 MiB, at least the last half of that.
  std::string output;
  /// The last lines of it, fit to be shown.
  std::string output_tail;
  double wall_ns = 0;
};

/// SIGINT, SIGTERM or SIGHUP came while a child ran. The child is gone.
class Interrupted : public std::runtime_error {
 public:
  explicit Interrupted(int signal) : std::runtime_error("interrupted"), signal_(signal) {}
  [[nodiscard]] int signal() const noexcept { return signal_; }

 private:
  int signal_;
};

/// Takes the last line off `text`. A carriage return ends a line too, as in a progress bar.
std::string_view pop_last_line(std::string_view& text);

/// Runs a program to its end, and leaves none of its process group behind.
/// Throws InputError if it cannot be started, and Interrupted.
ChildResult run_child(const ChildOptions& options);

}  // namespace kerf
