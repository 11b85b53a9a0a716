if(NOT TARGET kerf_weno)
  return()
endif()

# Every variant passes the same tests, which each of the two programs instantiates for its own.
add_library(weno_variant_tests OBJECT variant_test.cpp)
kerf_defaults(weno_variant_tests)
target_compile_options(weno_variant_tests PRIVATE -O1)
target_link_libraries(weno_variant_tests
  PUBLIC kerf_weno kerf_test_support PRIVATE nlohmann_json::nlohmann_json)

kerf_test(weno_test SOURCES cpu_test.cpp LIBRARIES weno_variant_tests)
kerf_test(weno_gpu_test GPU SOURCES gpu_test.cpp LIBRARIES weno_variant_tests)
