#pragma once

#include <ostream>
#include <span>

#include "harness/analysis/diagnose.hpp"

namespace kerf {

/// Writes Chrome trace JSON: ranges, calls, operations, a flow from each call to the operations it
/// launched, and each device's gaps under their causes.
void write_perfetto(std::ostream& out, std::span<const Trace> traces,
                    const DiagnoseOptions& options = {});

}  // namespace kerf
