#pragma once

#include <cuda.h>
#include <cuda_occupancy.h>

#include "harness/capture/shared_library.hpp"
#include "harness/trace/trace_file_format.hpp"

namespace kerf::capture {

/// The functions of the driver that loaded us.
struct Driver {
  void* library;
  KERF_IMPORT(cuDeviceGetAttribute);
  KERF_IMPORT(cuDeviceGetName);
  KERF_IMPORT(cuDeviceGetUuid);
  KERF_IMPORT(cuDeviceTotalMem);
  KERF_IMPORT(cuDriverGetVersion);
  KERF_IMPORT(cuFuncGetAttribute);
  KERF_IMPORT(cuFuncGetName);
  KERF_IMPORT(cuKernelGetFunction);
  KERF_IMPORT(cuKernelGetName);
};

const Driver& driver();

struct DeviceFacts {
  TraceDevice device;
  cudaOccDeviceProp limits;
};

/// These throw if the driver does not answer.
DeviceFacts describe_device(CUdevice device);
trace_file::Software describe_software();

}  // namespace kerf::capture
