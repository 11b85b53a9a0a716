# Enables CUDA where a toolkit is found, and sets KERF_WITH_CUDA.

include(CheckLanguage)
include(${CMAKE_CURRENT_LIST_DIR}/CudaSupport.cmake)

if(NOT DEFINED KERF_WITH_CUDA OR KERF_WITH_CUDA)
  check_language(CUDA)
endif()
if(CMAKE_CUDA_COMPILER)
  option(KERF_WITH_CUDA "Build the GPU code" ON)
else()
  option(KERF_WITH_CUDA "Build the GPU code" OFF)
endif()

if(NOT KERF_WITH_CUDA)
  message(STATUS "kerf: CPU-only build, without the GPU variants and the tracer")
  return()
endif()

if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capabilities ERROR_QUIET)
  set(architecture 90)
  if(capabilities MATCHES "^([0-9]+)\\.([0-9])")
    set(architecture ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${architecture} CACHE STRING "GPU architectures to build for")
endif()

enable_language(CUDA)
kerf_find_cuda_toolkit(12.6)
message(STATUS "kerf: CUDA ${CUDAToolkit_VERSION} for sm_${CMAKE_CUDA_ARCHITECTURES}")
