#pragma once

#include <span>

#include "harness/analysis/diagnose.hpp"
#include "reports/page/timeline_view.hpp"

namespace kerf {

/// What a page can hold and still open in seconds. docs/page.md states these.
struct ViewLimits {
  std::size_t spans = 8'000'000;
  std::size_t rows = 400;
  std::size_t rows_in_group = 40;
};

/// Past a limit, the host's rows go before the devices', and a note says so. Throws InputError if
/// the devices' spans alone are too many.
TimelineView timeline_view(std::span<const Trace> traces, const DiagnoseOptions& options = {},
                           const ViewLimits& limits = {});

}  // namespace kerf
