#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "reports/diagnosis.hpp"
#include "reports/table.hpp"

namespace kerf {

/// The first `most_rows` kernels, without the columns in which none of them has a value.
Table kernel_table(std::span<const KernelSummary> kernels, std::size_t most_rows);
/// A row for each direction that has copies, over all the timelines.
Table transfer_table(std::span<const Timeline> timelines);
/// A row for each rank, the slowest first; or, with no ranks, for each timeline.
Table timeline_table(const Diagnosis& diagnosis);

/// Enough to tell the timeline from the diagnosis's others: "rank 3", "device 1".
std::string timeline_name(const Diagnosis& diagnosis, const Timeline& timeline);
/// The largest causes of idle time as shares of the span: "host code 79%, launch 2.1%".
std::string main_causes(const Timeline& timeline, std::size_t most);
std::int64_t kernel_time_ns(std::span<const KernelSummary> kernels);
/// `part` as a percentage of `whole`, which may be 0.
std::string format_share(double part, double whole);

}  // namespace kerf
