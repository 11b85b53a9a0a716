// The hooks that the CUDA driver and NVTX call in the library named by CUDA_INJECTION64_PATH and
// NVTX_INJECTION64_PATH. Either may come first, on any thread, and NVTX's comes once for each
// binary that uses it.

#include "harness/capture/nvtx.hpp"
#include "harness/capture/session.hpp"

using kerf::capture::Session;

extern "C" int InitializeInjection() {
  if (Session* session = Session::start()) session->attach_to_cuda();
  return 1;
}

extern "C" int InitializeInjectionNvtx2(kerf::capture::NvtxTables tables) {
  return Session::start() != nullptr && kerf::capture::install_nvtx_handlers(tables) ? 1 : 0;
}
