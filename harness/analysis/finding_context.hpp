#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/device_view.hpp"
#include "harness/analysis/naming.hpp"

namespace kerf {

/// The least saving that is a finding.
inline std::int64_t finding_floor_ns(std::int64_t span_ns) {
  return std::max<std::int64_t>(1, (span_ns + 19) / 20);
}

/// Time that adds up to a finding, with the largest places where it was found.
class Tally {
 public:
  void add(Interval time) { add(time, time.length()); }
  /// For when only `ns` of the place counts.
  void add(Interval time, std::int64_t ns);
  /// More time at a place that is counted already.
  void lengthen(std::int64_t ns) { ns_ += ns; }

  [[nodiscard]] std::int64_t ns() const { return ns_; }
  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] double mean_ns() const { return static_cast<double>(ns_) / count_; }
  /// In order of time, and counted from `origin`.
  [[nodiscard]] std::vector<std::array<std::int64_t, 2>> largest(std::int64_t origin) const;

 private:
  std::int64_t ns_ = 0;
  std::int64_t count_ = 0;
  /// A heap with the shortest on top.
  std::vector<Interval> largest_;
};

/// What the rules for one timeline share.
struct FindingContext {
  const DeviceView& view;
  const Places& places;
  std::optional<Ceilings> ceilings;
  std::int64_t floor_ns = 0;
  /// The start of the span if there is no warm-up.
  std::int64_t steady_start_ns = 0;
  std::vector<Finding> findings;

  [[nodiscard]] bool matters(std::int64_t ns) const { return ns >= floor_ns; }
  /// Adds `finding`, at the places of `tally`.
  void add(Finding finding, const Tally& tally);
};

/// The key with the greatest value in a map that is not empty.
template <class Map>
auto greatest(const Map& map) {
  return std::ranges::max_element(map, {}, [](const auto& entry) { return entry.second; });
}

/// Largest saving first, and those with none last.
void sort_findings(std::vector<Finding>& findings);

}  // namespace kerf
