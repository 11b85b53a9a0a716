#pragma once

#include <cupti_callbacks.h>

#include <optional>
#include <string_view>

#include "harness/capture/kernel_catalog.hpp"

namespace kerf::capture {

/// The arguments of a call that launches one kernel.
struct LaunchCall {
  /// May be a CUkernel, which a launch takes just as well.
  CUfunction function = nullptr;
  /// Only the shape and the dynamic shared memory are filled in.
  LaunchRequest request;
};

/// Nothing for any other call to the driver.
std::optional<LaunchCall> launch_call(const CUpti_CallbackData& call);

/// Mangled, and valid until its module is unloaded; empty if the driver does not know it.
std::string_view kernel_name(CUfunction function);

/// The launch's request, with what its function adds to it.
LaunchRequest whole_request(const LaunchCall& launch);

}  // namespace kerf::capture
