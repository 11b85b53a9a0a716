#include "reports/machine.hpp"

#include "reports/json.hpp"

namespace kerf {

KERF_JSON_RECORD(Gpu, name, compute_capability, sm_count, memory_bytes, l2_bytes, max_sm_clock_mhz,
                 max_memory_clock_mhz)
KERF_JSON_RECORD(Machine, gpu, driver, cuda, cpu, cpu_threads)
KERF_JSON_RECORD(Ceilings, fp32_flops_per_s, fp64_flops_per_s, memory_bytes_per_s, l2_bytes_per_s,
                 pinned_h2d_bytes_per_s, pinned_d2h_bytes_per_s, pageable_h2d_bytes_per_s,
                 pageable_d2h_bytes_per_s, launch_ns)

}  // namespace kerf
