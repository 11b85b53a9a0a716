#pragma once

#include <exception>
#include <filesystem>
#include <mutex>
#include <set>
#include <string>

#include "harness/trace/trace_file_writer.hpp"

namespace kerf::capture {

/// A trace file that any thread may add to. Records wait in memory until the next flush.
/// Lock order: `file_mutex_`, then `mutex_`. Nothing may call CUDA or flush CUPTI under either.
class TraceSink {
 public:
  /// Creates the file, which must be new. Throws std::system_error.
  TraceSink(std::filesystem::path path, const trace_file::Begin& begin);

  /// Calls `write` with the file's trace_file::Writer, under the lock.
  void write(auto&& write) {
    const std::lock_guard lock(mutex_);
    if (closed_) return;
    write(writer_);
    if (writer_.waiting_bytes() > kBacklogBytes) close_with(ENOBUFS);
  }
  void add(const auto& record) {
    write([&](trace_file::Writer& writer) { writer.add(record); });
  }
  /// Records each distinct text once.
  void problem(const std::string& text);

  /// Runs `work`, and turns what it throws into a problem: nothing may escape into the program.
  void guard(auto&& work) noexcept {
    try {
      work();
    } catch (const std::exception& error) {
      problem(std::string(error.what()) + ".");
    }
  }

  /// After a failure the trace ends where it was, and its header says why.
  void flush();
  /// Marks the trace as whole, and takes no more records.
  void finish(std::int64_t time_ns);

 private:
  /// A disk that is this far behind ends the trace, before it can exhaust the program's memory.
  static constexpr std::size_t kBacklogBytes = std::size_t{128} << 20;

  void close_with(int error);

  std::filesystem::path path_;
  std::mutex file_mutex_;
  std::size_t file_bytes_ = 0;
  std::string unwritten_;
  bool error_written_ = false;
  std::mutex mutex_;
  trace_file::Writer writer_;
  std::set<std::string> problems_;
  bool closed_ = false;
  int error_ = 0;
};

}  // namespace kerf::capture
