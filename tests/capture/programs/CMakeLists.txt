# Programs for `kerf profile` to run, in the tests and in scripts/bench/profile.

add_executable(traced-program traced_program.cu nested_kernels.cu)
set_target_properties(traced-program PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
add_executable(launch-loop launch_loop.cu)
add_executable(ranged-program ranged_program.cpp)
add_executable(replanning replanning.cpp)
target_link_libraries(replanning PRIVATE CUDA::cufft CUDA::cudart_static)
foreach(program traced-program launch-loop ranged-program replanning)
  kerf_defaults(${program})
  target_link_libraries(${program} PRIVATE CUDA::nvtx3 Threads::Threads)
endforeach()

find_program(KERF_GFORTRAN gfortran)
if(KERF_GFORTRAN)
  add_custom_command(OUTPUT frames.o DEPENDS frames.f90
    COMMAND ${KERF_GFORTRAN} -O2 -fno-inline -fPIC -c ${CMAKE_CURRENT_SOURCE_DIR}/frames.f90)
  add_executable(fortran-frames frames.o frames_kernels.cu)
  target_link_libraries(fortran-frames PRIVATE -l:libgfortran.so.5)
endif()
