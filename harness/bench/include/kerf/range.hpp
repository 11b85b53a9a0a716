#pragma once

#if KERF_WITH_CUDA
#include <nvtx3/nvToolsExt.h>
#endif

namespace kerf {

/// An NVTX range that lasts as long as this object. It costs a few ns when nothing traces.
class Range {
 public:
#if KERF_WITH_CUDA
  explicit Range(const char* name) noexcept { nvtxRangePushA(name); }
  ~Range() { nvtxRangePop(); }
#else
  explicit Range(const char* /*name*/) noexcept {}
  ~Range() {}  // NOLINT(modernize-use-equals-default): a trivial one draws "unused variable"
#endif
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
};

}  // namespace kerf
