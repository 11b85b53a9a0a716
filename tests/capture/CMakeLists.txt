if(NOT TARGET kerf-capture)
  return()
endif()

add_subdirectory(programs)

add_custom_command(OUTPUT nested_kernels.cubin DEPENDS programs/nested_kernels.cu
  COMMAND ${CMAKE_CUDA_COMPILER} -arch=sm_80 -rdc=true -dlink -cubin -o nested_kernels.cubin
          ${CMAKE_CURRENT_SOURCE_DIR}/programs/nested_kernels.cu -lcudadevrt)

kerf_test(capture_test
  SOURCES activity_test.cpp counters_test.cpp host_test.cpp injection_test.cpp nested_kernels.cubin
  LIBRARIES kerf_capture)
target_compile_definitions(capture_test PRIVATE
  KERF_CUBIN="${CMAKE_CURRENT_BINARY_DIR}/nested_kernels.cubin"
  KERF_CAPTURE_LIBRARY="$<TARGET_FILE:kerf-capture>"
  KERF_RANGED_PROGRAM="$<TARGET_FILE:ranged-program>")
add_dependencies(capture_test kerf-capture ranged-program)
