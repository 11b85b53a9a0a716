#include "harness/capture/counters/metrics.hpp"

#include <array>
#include <cmath>
#include <limits>

namespace kerf::capture {
namespace {

enum Metric : std::uint8_t {
  duration,
  warps_active,
  dram_read,
  dram_write,
  lanes,
  local_load,
  local_store,
  global_load,
  global_store,
  fadd,
  fmul,
  ffma,
  dadd,
  dmul,
  dfma
};
constexpr std::size_t kInOnePass = global_load;

constexpr std::array kNames = {"gpu__time_duration.sum",
                               "sm__warps_active.avg.pct_of_peak_sustained_active",
                               "dram__bytes_read.sum",
                               "dram__bytes_write.sum",
                               "smsp__thread_inst_executed_per_inst_executed.ratio",
                               "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum",
                               "l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum",
                               "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
                               "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
                               "smsp__sass_thread_inst_executed_op_fadd_pred_on.sum",
                               "smsp__sass_thread_inst_executed_op_fmul_pred_on.sum",
                               "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum",
                               "smsp__sass_thread_inst_executed_op_dadd_pred_on.sum",
                               "smsp__sass_thread_inst_executed_op_dmul_pred_on.sum",
                               "smsp__sass_thread_inst_executed_op_dfma_pred_on.sum"};

constexpr double kSectorBytes = 32;

std::optional<double> measured(double value) {
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace

std::vector<const char*> metric_names(MetricSet set) {
  return {kNames.begin(), set == MetricSet::all ? kNames.end() : kNames.begin() + kInOnePass};
}

void fill_counters(CountedLaunch& launch, std::span<const double> values) {
  const auto of = [&](Metric metric) {
    return metric < values.size() ? values[metric] : std::numeric_limits<double>::quiet_NaN();
  };
  if (const auto time_ns = measured(of(duration))) launch.duration_ns = std::llround(*time_ns);
  launch.achieved_occupancy = measured(of(warps_active) / 100);
  launch.counters = {
      .launches = 1,
      .dram_read_bytes = measured(of(dram_read)),
      .dram_write_bytes = measured(of(dram_write)),
      .local_memory_bytes = measured(kSectorBytes * (of(local_load) + of(local_store))),
      .global_memory_bytes = measured(kSectorBytes * (of(global_load) + of(global_store))),
      .active_lanes = measured(of(lanes)),
      .fp32_flops = measured(of(fadd) + of(fmul) + 2 * of(ffma)),
      .fp64_flops = measured(of(dadd) + of(dmul) + 2 * of(dfma))};
}

}  // namespace kerf::capture
