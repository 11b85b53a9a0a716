#include "harness/analysis/intervals.hpp"

namespace kerf {

Intervals merged(std::vector<Interval> intervals) {
  sort_by(intervals, [](Interval interval) { return interval.start; });
  Intervals set;
  for (const Interval interval : intervals) {
    if (interval.end > interval.start) append(set, interval);
  }
  return set;
}

Intervals subtract(const Intervals& from, const Intervals& removed) {
  Intervals rest;
  for (const Interval interval : from) {
    for_each_outside(removed, interval, [&](Interval part) { append(rest, part); });
  }
  return rest;
}

Intervals intersect(const Intervals& a, const Intervals& b) { return subtract(a, subtract(a, b)); }

std::int64_t total(const Intervals& set) {
  std::int64_t sum = 0;
  for (const Interval interval : set) sum += interval.length();
  return sum;
}

std::int64_t overlap(const Intervals& set, Interval interval) {
  std::int64_t inside = interval.length();
  for_each_outside(set, interval, [&](Interval part) { inside -= part.length(); });
  return inside;
}

}  // namespace kerf
