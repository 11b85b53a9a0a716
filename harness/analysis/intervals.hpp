#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

namespace kerf {

inline constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();

/// [start, end), in ns.
struct Interval {
  std::int64_t start = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t length() const { return end - start; }
  [[nodiscard]] bool holds(std::int64_t time) const { return start <= time && time < end; }
};

template <class Record>
Interval time_of(const Record& record) {
  return {record.start_ns, record.end_ns};
}

/// In order, and apart from one another.
using Intervals = std::vector<Interval>;

/// `next` must not start before the last of `set` does.
inline void append(Intervals& set, Interval next) {
  if (!set.empty() && next.start <= set.back().end) {
    set.back().end = std::max(set.back().end, next.end);
  } else {
    set.push_back(next);
  }
}

/// The union of intervals in any order.
Intervals merged(std::vector<Interval> intervals);
Intervals subtract(const Intervals& from, const Intervals& removed);
Intervals intersect(const Intervals& a, const Intervals& b);
std::int64_t total(const Intervals& set);
/// How much of `interval` lies in `set`.
std::int64_t overlap(const Intervals& set, Interval interval);

/// Calls `visit` with each part of `interval` that is not in `set`, in order.
template <class Visit>
void for_each_outside(const Intervals& set, Interval interval, const Visit& visit) {
  auto next = std::ranges::upper_bound(set, interval.start, {}, &Interval::end);
  for (; next != set.end() && next->start < interval.end; ++next) {
    if (next->start > interval.start) visit(Interval{interval.start, next->start});
    interval.start = next->end;
  }
  if (interval.start < interval.end) visit(interval);
}

/// Sorts by a key. Most sources are in order already, and checking that is cheap.
template <class T, class Key>
void sort_by(std::vector<T>& values, const Key& key) {
  const auto less = [&](const T& a, const T& b) { return key(a) < key(b); };
  if (!std::is_sorted(values.begin(), values.end(), less)) {
    std::stable_sort(values.begin(), values.end(), less);
  }
}

}  // namespace kerf
