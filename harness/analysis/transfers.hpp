#pragma once

#include "harness/analysis/finding_context.hpp"

namespace kerf {

Transfers sum_transfers(const DeviceView& view);

/// A copy between the device and pageable memory, large enough that pinning would pay.
bool is_slow_pageable(const GpuOp& op);

/// Adds `pageable_copy`, `round_trip`, `device_copy` and `managed_paging`. `staging_ns` is the idle
/// time inside the calls of pageable copies.
void find_transfer_waste(FindingContext& context, std::int64_t staging_ns);

}  // namespace kerf
