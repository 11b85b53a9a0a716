#include "harness/analysis/track.hpp"

namespace kerf {

Track::Track(std::vector<Span> spans) {
  sort_by(spans, [](const Span& span) { return nesting_order(span.time); });
  const auto overlapping = [](const Span& a, const Span& b) { return a.time.end > b.time.start; };
  std::erase_if(spans, [](const Span& span) { return span.time.end <= span.time.start; });
  if (std::ranges::adjacent_find(spans, overlapping) == spans.end()) {
    segments_ = std::move(spans);
    return;
  }
  std::vector<Span> open;
  std::int64_t now = 0;
  const auto advance = [&](std::int64_t time) {
    while (!open.empty() && now < time) {
      const std::int64_t end = std::min(time, open.back().time.end);
      if (end > now) segments_.push_back({{now, end}, open.back().value});
      now = std::max(now, end);
      if (open.back().time.end <= time) open.pop_back();
    }
    now = time;
  };
  for (const Span& span : spans) {
    advance(span.time.start);
    open.push_back(span);
  }
  advance(kNever);
}

std::int64_t Track::covered_ns() const {
  std::int64_t sum = 0;
  for (const Span& segment : segments_) sum += segment.time.length();
  return sum;
}

void Track::seek(std::int64_t time) const {
  constexpr int kSteps = 4;
  for (int step = 0; step < kSteps; ++step) {
    if (cursor_ < segments_.size() && segments_[cursor_].time.end <= time) {
      ++cursor_;
    } else if (cursor_ > 0 && segments_[cursor_ - 1].time.end > time) {
      --cursor_;
    } else {
      return;
    }
  }
  const auto end_of = [](const Span& segment) { return segment.time.end; };
  cursor_ = std::ranges::upper_bound(segments_, time, {}, end_of) - segments_.begin();
}

}  // namespace kerf
