#pragma once

#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_version.h>

#include <string>
#include <string_view>

#include "harness/capture/shared_library.hpp"

namespace kerf::capture {

/// CUPTI's functions, in a copy that is found at run time.
struct Cupti {
  void* library;
  KERF_IMPORT(cuptiActivityConfigureUnifiedMemoryCounter);
  KERF_IMPORT(cuptiActivityDisable);
  KERF_IMPORT(cuptiActivityEnable);
  KERF_IMPORT(cuptiActivityEnableDriverApi);
  KERF_IMPORT(cuptiActivityEnableRuntimeApi);
  KERF_IMPORT(cuptiActivityFlushAll);
  KERF_IMPORT(cuptiActivityGetNextRecord);
  KERF_IMPORT(cuptiActivityGetNumDroppedRecords);
  KERF_IMPORT(cuptiActivityRegisterCallbacks);
  KERF_IMPORT(cuptiActivitySetAttribute);
  KERF_IMPORT(cuptiEnableCallback);
  KERF_IMPORT(cuptiEnableDomain);
  KERF_IMPORT(cuptiGetCallbackName);
  KERF_IMPORT(cuptiGetDeviceId);
  KERF_IMPORT(cuptiGetResultString);
  KERF_IMPORT(cuptiGetTimestamp);
  KERF_IMPORT(cuptiGetVersion);
  KERF_IMPORT(cuptiSetThreadIdType);
  KERF_IMPORT(cuptiSubscribe);

  /// "13.0.1", or before CUDA 13 the number of its interface: "API 24".
  [[nodiscard]] std::string version() const;

  /// Throws unless `result` is success, with "kerf could not " `action`, the cause and the remedy.
  void check(CUptiResult result, std::string_view action) const;

  /// Calls `visit(id, name)` for each function of the runtime or the driver.
  void each_api(CUpti_CallbackDomain domain, auto&& visit) const {
    // Asking the library keeps up with versions that are newer than our headers.
    constexpr CUpti_CallbackId kBeyondEveryId = 2048;
    for (CUpti_CallbackId id = 1; id < kBeyondEveryId; ++id) {
      const char* name = nullptr;
      if (cuptiGetCallbackName(domain, id, &name) == CUPTI_SUCCESS && name != nullptr) {
        visit(id, std::string_view(name));
      }
    }
  }
};

/// Loads the program's own CUPTI if it has one, or would load one later, and else the toolkit's:
/// whichever came first would serve both, and an older one breaks the program.
/// Throws if there is none from CUDA 12.6 to 13.x.
const Cupti& cupti();

}  // namespace kerf::capture
