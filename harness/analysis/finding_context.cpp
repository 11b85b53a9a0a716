#include "harness/analysis/finding_context.hpp"

namespace kerf {

void Tally::add(Interval time, std::int64_t ns) {
  constexpr std::size_t kKept = 20;
  const auto longer = [](Interval a, Interval b) { return a.length() > b.length(); };
  if (ns <= 0) return;
  ns_ += ns;
  ++count_;
  if (largest_.size() == kKept) {
    if (!longer(time, largest_.front())) return;
    std::ranges::pop_heap(largest_, longer);
    largest_.pop_back();
  }
  largest_.push_back(time);
  std::ranges::push_heap(largest_, longer);
}

std::vector<std::array<std::int64_t, 2>> Tally::largest(std::int64_t origin) const {
  std::vector<std::array<std::int64_t, 2>> places;
  for (const Interval time : merged(largest_)) {
    if (time.end > origin) {
      places.push_back({std::max(time.start, origin) - origin, time.end - origin});
    }
  }
  return places;
}

void FindingContext::add(Finding finding, const Tally& tally) {
  finding.intervals = tally.largest(view.extent().start);
  findings.push_back(std::move(finding));
}

void sort_findings(std::vector<Finding>& findings) {
  sort_by(findings, [](const Finding& finding) { return -finding.saving_ns.value_or(-1); });
}

}  // namespace kerf
