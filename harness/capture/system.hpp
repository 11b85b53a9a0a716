#pragma once

#include <cstdint>
#include <ctime>
#include <functional>
#include <optional>
#include <string>
#include <thread>

namespace kerf::capture {

/// The trace's clock is CLOCK_REALTIME, as CUPTI's is. 0 for a clock that does not exist.
std::int64_t now_ns(clockid_t clock = CLOCK_REALTIME);

/// The kernel's id of the calling thread.
std::uint32_t this_thread();
/// For the child of a fork, whose one thread has a new id.
void forget_this_thread();

/// Whether every other thread has ended, the main one by pthread_exit.
bool is_last_thread();

std::optional<std::int64_t> process_start_ns();

/// The start of a file under /proc; empty if it cannot be read.
std::string read_proc_file(const std::string& path);

/// Starts a thread that takes none of the program's signals.
std::thread start_quiet_thread(const char* name, std::function<void()> body);

}  // namespace kerf::capture
