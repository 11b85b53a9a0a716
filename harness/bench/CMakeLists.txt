kerf_folder_library(kerf_bench)
add_library(kerf::bench ALIAS kerf_bench)
target_include_directories(kerf_bench PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(kerf_bench PUBLIC cxx_std_20)
target_compile_definitions(kerf_bench PUBLIC KERF_WITH_CUDA=$<BOOL:${KERF_WITH_CUDA}>)
kerf_watch_for_fast_math(kerf_bench)
# CMake 3.25 does not pass cxx_std_20 on to .cu files. nvcc 13.0 warns falsely (445) of the unused
# parameter of a lambda such as []<class T>(Case&).
target_compile_options(kerf_bench PUBLIC $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20 -diag-suppress=445>)
target_link_libraries(kerf_bench PUBLIC benchmark::benchmark PRIVATE kerf_protocol kerf_monitor Threads::Threads)
target_link_libraries(kerf_bench PRIVATE $<BUILD_INTERFACE:CLI11::CLI11>)
if(KERF_WITH_CUDA)
  target_link_libraries(kerf_bench PUBLIC CUDA::cudart_static)
endif()

# In place of benchmark::benchmark_main, it makes a Google Benchmark program a suite.
add_library(kerf_benchmark_main STATIC adopt/main.cpp)
add_library(kerf::benchmark_main ALIAS kerf_benchmark_main)
kerf_defaults(kerf_benchmark_main)
target_link_libraries(kerf_benchmark_main PUBLIC kerf_bench PRIVATE kerf_protocol)
target_link_options(kerf_benchmark_main INTERFACE
  LINKER:--wrap=main
  LINKER:--wrap=_ZN9benchmark5State16StartKeepRunningEv
  LINKER:--wrap=_ZN9benchmark5State17FinishKeepRunningEv)
