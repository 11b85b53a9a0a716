#include "harness/capture/range_log.hpp"

#include <algorithm>

namespace kerf::capture {
namespace {

/// Reached only if the disk holds up the thread that flushes.
constexpr std::size_t kMostWaiting = 1 << 20;

}  // namespace

int RangeLog::push(std::uint32_t thread, Domain domain, std::string_view name,
                   std::int64_t time_ns) {
  const std::lock_guard lock(mutex_);
  auto& stack = stacks_[thread];
  const auto outer = innermost(stack, domain);
  const int depth = outer == stack.rend() ? 0 : outer->depth + 1;
  stack.push_back({.name = std::string(name),
                   .domain = domain,
                   .start_ns = time_ns,
                   .thread = thread,
                   .depth = depth});
  return depth;
}

RangeLog::Closed RangeLog::pop(std::uint32_t thread, Domain domain, std::int64_t time_ns) {
  const std::lock_guard lock(mutex_);
  auto& stack = stacks_[thread];
  const auto range = innermost(stack, domain);
  if (range == stack.rend()) return {};
  Closed closed = close(std::move(*range), time_ns);
  stack.erase(std::next(range).base());
  closed.top_level = stack.empty();
  return closed;
}

std::uint64_t RangeLog::start(std::uint32_t thread, Domain domain, std::string_view name,
                              std::int64_t time_ns) {
  const std::lock_guard lock(mutex_);
  started_[++last_id_] = {.name = std::string(name),
                          .domain = domain,
                          .start_ns = time_ns,
                          .thread = thread,
                          .kind = RangeKind::free};
  return last_id_;
}

RangeLog::Closed RangeLog::end(std::uint64_t id, std::int64_t time_ns) {
  const std::lock_guard lock(mutex_);
  auto entry = started_.extract(id);
  return entry ? close(std::move(entry.mapped()), time_ns) : Closed{};
}

void RangeLog::drain_into(TraceSink& sink) {
  const std::lock_guard drain_lock(drain_mutex_);
  std::vector<Range> open;
  {
    const std::lock_guard lock(mutex_);
    draining_.swap(closed_);
    const auto note = [&](Range& range) {
      if (!std::exchange(range.noted, true)) open.push_back(range);
    };
    std::erase_if(stacks_, [](const auto& entry) { return entry.second.empty(); });
    for (auto& [thread, stack] : stacks_) std::ranges::for_each(stack, note);
    for (auto& [id, range] : started_) note(range);
  }
  sink.write([&](trace_file::Writer& writer) {
    const auto record = [&](const Range& range) {
      return TraceRange{.start_ns = range.start_ns,
                        .end_ns = std::max(range.start_ns, range.end_ns),
                        .name = writer.name(range.name),
                        .domain = range.domain != nullptr ? writer.name(*range.domain) : 0,
                        .thread = range.thread,
                        .kind = range.kind};
    };
    for (const Range& range : draining_) writer.add(record(range));
    for (const Range& range : open) writer.add(trace_file::OpenRange{record(range)});
  });
  draining_.clear();
}

RangeLog::Stack::reverse_iterator RangeLog::innermost(Stack& stack, Domain domain) {
  return std::ranges::find(stack.rbegin(), stack.rend(), domain, &Range::domain);
}

RangeLog::Closed RangeLog::close(Range&& range, std::int64_t time_ns) {
  const Closed closed = {.depth = range.depth,
                         .watched = is_watched(range.name),
                         .log_is_full = closed_.size() >= kMostWaiting};
  range.end_ns = time_ns;
  closed_.push_back(std::move(range));
  return closed;
}

}  // namespace kerf::capture
