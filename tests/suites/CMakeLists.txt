# Suites for the tests in ../cli to drive.

add_executable(faulty-suite faulty_suite.cpp)
kerf_defaults(faulty-suite)
target_link_libraries(faulty-suite PRIVATE kerf::bench)

if(KERF_WITH_CUDA)
  add_executable(known-kernels known_kernels.cu)
  kerf_defaults(known-kernels)
  target_link_libraries(known-kernels PRIVATE kerf::bench)
endif()

add_executable(adopted-suite adopted_suite.cpp)
kerf_defaults(adopted-suite)
target_link_libraries(adopted-suite PRIVATE kerf::benchmark_main)
