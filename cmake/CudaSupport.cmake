# What kerf's own build and its installed package both need in order to use CUDA.

# Finds the toolkit, past some faults of CMake. Debian 12 has 3.25.1.
macro(kerf_find_cuda_toolkit version)
  # 3.25.1 does not know that nvcc has C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
  # For a project that requires 3.25, 3.25.1 fails on a toolkit with no nvToolsExt, as from 12.9 on.
  set(kerf_minimum_version ${CMAKE_MINIMUM_REQUIRED_VERSION})
  set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
  # 4.4 would take the libraries of a toolkit in the system's folders over the compiler's own.
  set(kerf_library_path ${CMAKE_LIBRARY_PATH})
  if(CMAKE_CUDA_COMPILER_LIBRARY_ROOT)
    list(PREPEND CMAKE_LIBRARY_PATH ${CMAKE_CUDA_COMPILER_LIBRARY_ROOT}/lib64
         ${CMAKE_CUDA_COMPILER_LIBRARY_ROOT}/lib)
  endif()
  find_package(CUDAToolkit ${version} REQUIRED)
  set(CMAKE_LIBRARY_PATH ${kerf_library_path})
  set(CMAKE_MINIMUM_REQUIRED_VERSION ${kerf_minimum_version})
endmacro()

# nvcc's --use_fast_math defines no macro, so it is looked for among a suite's options.
function(kerf_watch_for_fast_math library)
  set(options "$<TARGET_PROPERTY:COMPILE_OPTIONS>")
  set_property(TARGET ${library} APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS
    $<BUILD_INTERFACE:$<$<BOOL:$<FILTER:${options},INCLUDE,use_fast_math>>:KERF_FAST_MATH>>)
  if(CMAKE_CUDA_FLAGS MATCHES use_fast_math)
    set_property(TARGET ${library} APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS
                 $<BUILD_INTERFACE:KERF_FAST_MATH>)
  endif()
endfunction()
