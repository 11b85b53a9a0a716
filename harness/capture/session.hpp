#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_set>

#include "harness/capture/range_log.hpp"
#include "harness/capture/trace_sink.hpp"
#include "harness/capture/window.hpp"
#include "harness/profile/capture_options.hpp"

namespace kerf::capture {

class Collector;
class HostSampler;

/// The capture of one process, from its first use of CUDA or NVTX to its exit. It is never
/// destroyed, because the program's threads and exit handlers may call CUDA to the very end.
class Session {
 public:
  /// The process's session, begun if need be. Null if none was asked for, or it has no file.
  static Session* start() noexcept;
  /// Null before `start`, and in the child of a fork until that calls `start` itself.
  static Session* current() noexcept;

  /// Begins tracing or counting. A failure goes into the trace, and the program runs on.
  void attach_to_cuda() noexcept;

  int push_range(Domain domain, std::string_view name);
  int pop_range(Domain domain);
  std::uint64_t start_range(Domain domain, std::string_view name);
  void end_range(std::uint64_t id);
  /// The one lasting copy of this text.
  const std::string& keep(std::string_view text);

 private:
  Session(CaptureOptions options, std::int64_t origin_ns);

  static void finish_at_exit();
  void opening(std::string_view range_name);
  void closed(const RangeLog::Closed& range);
  void follow_window();
  void flush();
  void flush_until_exit();

  CaptureOptions options_;
  TraceSink sink_;
  RangeLog ranges_;
  Window window_;
  std::once_flag attached_;
  std::unique_ptr<HostSampler> sampler_;
  std::atomic<Collector*> collector_ = nullptr;

  std::mutex texts_mutex_;
  std::unordered_set<std::string> texts_;

  std::mutex exit_mutex_;
  std::condition_variable exit_changed_;
  bool exiting_ = false;
  bool finished_ = false;
};

}  // namespace kerf::capture
