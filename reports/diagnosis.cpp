#include "reports/diagnosis.hpp"

#include "reports/json.hpp"

namespace kerf {

KERF_JSON_RECORD(Occupancy, theoretical, achieved, limiter)
KERF_JSON_RECORD(Counters, launches, dram_read_bytes, dram_write_bytes, local_memory_bytes,
                 global_memory_bytes, active_lanes, fp32_flops, fp64_flops)
KERF_JSON_RECORD(KernelSummary, name, full_name, count, time_ns, grid, block, registers,
                 shared_bytes, local_bytes, waves, occupancy, counters)
KERF_JSON_RECORD(RangeSummary, path, count, host_ns, gpu_ns)
KERF_JSON_RECORD(Transfer, count, bytes, time_ns, bytes_per_s, pageable_share, exposed_ns)
KERF_JSON_RECORD(Transfers, h2d, d2h, d2d, p2p)
KERF_JSON_RECORD(Timeline, trace, device, rank, span_ns, busy_ns, idle_ns, unobserved_ns,
                 other_work_ns, largest_gap_ns, kernel_count, memcpy_count, memset_count,
                 kernel_sum_ns, wait_count, idle_by_cause, transfers)
KERF_JSON_RECORD(Finding, id, where, saving_ns, timeline, intervals, evidence, summary, advice)
KERF_JSON_RECORD(Health, dropped, zero_stamped, unmatched, clock_skewed, cut)
KERF_JSON_RECORD(Phases, before_ns, during_ns, after_ns, warm_up_ns, compilation_ns,
                 steady_busy_share, before_function, after_function)
KERF_JSON_RECORD(RankLoad, rank, timeline, gpu_ns, load_ns, waiting_ns, slowest)
KERF_JSON_RECORD(Diagnosis, machine, traces, range, parent_kernels, phases, timelines, findings,
                 kernels, ranges, ranks, peak_device_bytes, health, notes)

}  // namespace kerf
