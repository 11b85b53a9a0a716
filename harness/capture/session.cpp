#include "harness/capture/session.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "harness/capture/counters/counter.hpp"
#include "harness/capture/host/host_sampler.hpp"
#include "harness/capture/system.hpp"
#include "harness/capture/tracer.hpp"

namespace kerf::capture {
namespace {

/// A process that is killed loses about this much of its trace.
constexpr std::int64_t kFlushPeriodNs = 100'000'000;
/// A program may call exit from a signal handler while it holds a lock that flushing needs.
constexpr std::chrono::seconds kLongestWaitAtExit(10);

std::mutex start_mutex;
std::atomic<Session*> session = nullptr;

/// The random part keeps apart processes of one pid on machines that share a folder.
std::filesystem::path new_trace_path(const CaptureOptions& options) {
  std::string name = options.prefix + "-";
  if (const auto rank = launcher_rank()) name += "rank" + std::to_string(*rank) + "-";
  name += std::to_string(getpid()) + "-" + std::to_string(std::random_device()() % 1'000'000);
  return options.folder / (name + ".kerf");
}

void prepare_for_forks() {
  // The child has none of our threads, and flushing CUPTI there hangs: it leaves the session alone.
  pthread_atfork([] { start_mutex.lock(); }, [] { start_mutex.unlock(); },
                 [] {
                   session = nullptr;
                   forget_this_thread();
                   start_mutex.unlock();
                 });
}

}  // namespace

Session* Session::start() noexcept {
  static std::once_flag prepared;
  std::call_once(prepared, prepare_for_forks);
  const std::lock_guard lock(start_mutex);
  if (session != nullptr) return session;
  try {
    if (auto options = options_from_environment()) {
      auto* begun = new Session(std::move(*options), now_ns());
      start_quiet_thread("kerf-flush", [begun] { begun->flush_until_exit(); }).detach();
      session = begun;
      std::atexit(finish_at_exit);
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kerf: this process is not traced: %s\n", error.what());
  }
  return session;
}

Session* Session::current() noexcept { return session; }

Session::Session(CaptureOptions options, std::int64_t origin_ns)
    : options_(std::move(options)),
      sink_(
          new_trace_path(options_),
          {origin_ns, {.pid = getpid(), .rank = launcher_rank(), .start_ns = process_start_ns()}}),
      ranges_(options_.range),
      window_(options_, origin_ns) {
  if (options_.sample_host) sampler_ = std::make_unique<HostSampler>(sink_, window_);
}

void Session::attach_to_cuda() noexcept {
  if (options_.mode == CaptureMode::ranges) return;
  const auto attach = [this] {
    std::unique_ptr<Collector> collector;
    if (options_.mode == CaptureMode::counters) {
      collector = std::make_unique<Counter>(sink_, window_, options_);
    } else {
      collector = std::make_unique<Tracer>(sink_, window_, sampler_.get());
    }
    // Once it has subscribed, CUPTI may call it even if the rest fails.
    Collector* lasting = collector.release();
    lasting->start();
    collector_ = lasting;
    // Exit handlers run last in, first out, and this one must run before CUPTI's own.
    std::atexit(finish_at_exit);
  };
  std::call_once(attached_, [&] { sink_.guard(attach); });
  sink_.guard([&] { sink_.flush(); });
}

int Session::push_range(Domain domain, std::string_view name) {
  opening(name);
  return ranges_.push(this_thread(), domain, name, now_ns());
}

int Session::pop_range(Domain domain) {
  const auto range = ranges_.pop(this_thread(), domain, now_ns());
  closed(range);
  return range.depth;
}

std::uint64_t Session::start_range(Domain domain, std::string_view name) {
  opening(name);
  return ranges_.start(this_thread(), domain, name, now_ns());
}

void Session::end_range(std::uint64_t id) { closed(ranges_.end(id, now_ns())); }

const std::string& Session::keep(std::string_view text) {
  const std::lock_guard lock(texts_mutex_);
  return *texts_.emplace(text).first;
}

void Session::opening(std::string_view range_name) {
  if (!ranges_.is_watched(range_name)) return;
  window_.range_opened();
  follow_window();
}

void Session::closed(const RangeLog::Closed& range) {
  // Tracing stops only at the next flush: switching it for every short range would cost too much.
  if (range.watched) window_.range_closed();
  if (range.log_is_full) sink_.guard([&] { ranges_.drain_into(sink_); });
  if (range.top_level && options_.flush_after_ranges) flush();
}

void Session::follow_window() {
  if (Collector* collector = collector_) sink_.guard([&] { collector->follow_window(); });
}

void Session::flush() {
  if (Collector* collector = collector_) sink_.guard([&] { collector->flush(); });
  sink_.guard([&] {
    ranges_.drain_into(sink_);
    sink_.flush();
  });
}

void Session::flush_until_exit() {
  const auto wait_for_exit = [this] {
    const std::int64_t now = now_ns();
    const std::chrono::nanoseconds wait(
        std::min(kFlushPeriodNs, window_.next_change_ns(now) - now));
    std::unique_lock lock(exit_mutex_);
    return exit_changed_.wait_for(lock, wait, [this] { return exiting_; });
  };
  while (!wait_for_exit() && !is_last_thread()) {
    follow_window();
    flush();
  }
  const std::int64_t exit_ns = now_ns();
  if (sampler_) sampler_->stop();
  if (Collector* collector = collector_.exchange(nullptr))
    sink_.guard([&] { collector->finish(); });
  sink_.guard([&] {
    ranges_.drain_into(sink_);
    sink_.finish(exit_ns);
  });
  const std::lock_guard lock(exit_mutex_);
  finished_ = true;
  exit_changed_.notify_all();
}

void Session::finish_at_exit() {
  Session* self = current();
  if (self == nullptr) return;
  std::unique_lock lock(self->exit_mutex_);
  if (std::exchange(self->exiting_, true)) return;
  self->exit_changed_.notify_all();
  self->exit_changed_.wait_for(lock, kLongestWaitAtExit, [self] { return self->finished_; });
}

}  // namespace kerf::capture
