kerf_folder_library(kerf_bench)
add_library(kerf::bench ALIAS kerf_bench)
target_include_directories(kerf_bench PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(kerf_bench PUBLIC cxx_std_20)
target_compile_definitions(kerf_bench PUBLIC KERF_WITH_CUDA=$<BOOL:${KERF_WITH_CUDA}>)
# nvcc's --use_fast_math defines no macro, so it is looked for among the suite's options.
set(fast_math "$<FILTER:$<TARGET_PROPERTY:COMPILE_OPTIONS>,INCLUDE,use_fast_math>")
target_compile_definitions(kerf_bench INTERFACE $<$<BOOL:${fast_math}>:KERF_FAST_MATH>)
if(CMAKE_CUDA_FLAGS MATCHES use_fast_math)
  target_compile_definitions(kerf_bench INTERFACE $<BUILD_INTERFACE:KERF_FAST_MATH>)
endif()
# CMake 3.25 does not pass cxx_std_20 on to .cu files.
target_compile_options(kerf_bench PUBLIC $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
target_link_libraries(kerf_bench PUBLIC benchmark::benchmark PRIVATE kerf_protocol kerf_monitor Threads::Threads)
# Headers alone, so that users of an installed kerf::bench need not have them.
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
