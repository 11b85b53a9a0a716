// Plans and runs FFTs in each precision by turns. cuFFT unloads its kernels with each plan, and the
// next plan's come to the same addresses.

#include <cuda_runtime_api.h>
#include <cufftXt.h>

#include <initializer_list>

int main() {
  constexpr int kSide = 32;
  void* data = nullptr;
  bool fine = cudaMalloc(&data, sizeof(cufftDoubleComplex) * kSide * kSide * kSide) == cudaSuccess;
  for (const cufftType type : {CUFFT_C2C, CUFFT_Z2Z, CUFFT_C2C, CUFFT_Z2Z, CUFFT_C2C, CUFFT_Z2Z}) {
    cufftHandle plan{};
    fine = fine && cufftPlan3d(&plan, kSide, kSide, kSide, type) == CUFFT_SUCCESS &&
           cufftXtExec(plan, data, data, CUFFT_FORWARD) == CUFFT_SUCCESS &&
           cudaDeviceSynchronize() == cudaSuccess && cufftDestroy(plan) == CUFFT_SUCCESS;
  }
  return fine ? 0 : 1;
}
