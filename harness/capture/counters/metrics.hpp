#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "harness/trace/trace.hpp"

namespace kerf::capture {

/// The hardware counts only so much at once. `all` takes three passes, for which CUPTI runs the
/// kernel again from saved memory; `one_pass` leaves out flops and global traffic.
enum class MetricSet : std::uint8_t { one_pass, all };

/// As Nsight Compute spells them.
std::vector<const char*> metric_names(MetricSet set);

/// `values` are in the order of `metric_names`. Those that are NaN or absent stay unmeasured.
void fill_counters(CountedLaunch& launch, std::span<const double> values);

}  // namespace kerf::capture
