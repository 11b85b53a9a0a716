#pragma once

#include <span>

#include "reports/comparison.hpp"
#include "reports/history.hpp"
#include "reports/page/page.hpp"
#include "reports/tables/precision_rows.hpp"

namespace kerf {

void add_section(Page& page, std::span<const NamedReport> runs);
/// Without a view there is no timeline to look at, and the rest is the same.
void add_section(Page& page, const Diagnosis& diagnosis, const TimelineView* view);
void add_section(Page& page, const Comparison& comparison);
void add_section(Page& page, const History& history);

}  // namespace kerf
