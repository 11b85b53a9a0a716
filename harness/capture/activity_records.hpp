#pragma once

#include <cupti_activity.h>

#include <map>
#include <string_view>
#include <utility>

#include "harness/capture/kernel_catalog.hpp"
#include "harness/capture/launched_names.hpp"
#include "harness/trace/trace_file_writer.hpp"

namespace kerf::capture {

/// The name of each call that is traced, by the kind of its record and its callback id.
using ApiNames = std::map<std::pair<CUpti_ActivityKind, CUpti_CallbackId>, std::string_view>;

/// Turns CUPTI's activity records into the trace's. It reads only the parts of them that are the
/// same from CUDA 12.6 on. One thread at a time.
class ActivityTranslator {
 public:
  /// `clock_offset_ns` takes CUPTI's times to the trace's.
  ActivityTranslator(const KernelCatalog& catalog, const LaunchedNames& launched,
                     ApiNames api_names, std::int64_t clock_offset_ns)
      : catalog_(catalog),
        launched_(launched),
        api_names_(std::move(api_names)),
        clock_offset_ns_(clock_offset_ns) {}

  void translate(const CUpti_Activity& record, trace_file::Writer& writer);

  /// The end of the latest operation or call so far; 0 before any.
  [[nodiscard]] std::int64_t latest_ns() const { return latest_ns_; }

 private:
  std::int64_t time_of(std::uint64_t stamp);
  GpuOp op_of(const auto& record, OpKind kind);
  GpuOp copy_of(const auto& record);
  void add_kernel(const CUpti_Activity& record, trace_file::Writer& writer);
  void add_migration(const CUpti_Activity& record, trace_file::Writer& writer);
  void add_call(const CUpti_Activity& record, trace_file::Writer& writer);
  void add_allocation(const CUpti_Activity& record, trace_file::Writer& writer);
  void add_overhead(const CUpti_Activity& record, trace_file::Writer& writer);

  const KernelCatalog& catalog_;
  const LaunchedNames& launched_;
  ApiNames api_names_;
  std::int64_t clock_offset_ns_;
  std::int64_t latest_ns_ = 0;
  std::map<std::pair<NameId, LaunchRequest>, std::uint32_t> launches_;
};

}  // namespace kerf::capture
