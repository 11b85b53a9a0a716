#pragma once

#include <cuda.h>

#include <cstdint>
#include <vector>

struct CUpti_Profiler_Host_Object;
struct CUpti_RangeProfiler_Object;

namespace kerf::capture {

/// CUPTI's Range Profiler on one context. Everything but the destructor
/// throws if CUPTI refuses.
class RangeProfiler {
 public:
  /// The metrics cannot be changed later: CUPTI 13.0 goes on with the first, and gives NaN.
  RangeProfiler(CUcontext context, int device, std::vector<const char*> metrics);
  ~RangeProfiler();
  RangeProfiler(const RangeProfiler&) = delete;
  RangeProfiler& operator=(const RangeProfiler&) = delete;

  /// Exactly one kernel must be launched before `stop`, and no graph: after a graph, CUPTI 13.0
  /// silently skips the program's kernels.
  void start();
  /// The value of each metric; empty if no kernel ran.
  std::vector<double> stop();

 private:
  void configure(CUcontext context, int device);

  std::vector<const char*> metrics_;
  CUpti_Profiler_Host_Object* host_ = nullptr;
  CUpti_RangeProfiler_Object* profiler_ = nullptr;
  std::vector<std::uint8_t> config_;
  std::vector<std::uint8_t> data_;
};

}  // namespace kerf::capture
