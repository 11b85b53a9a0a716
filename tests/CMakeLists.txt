find_package(GTest REQUIRED)
include(GoogleTest)

add_library(kerf_test_support STATIC support/paths.cpp)
kerf_defaults(kerf_test_support)
target_compile_definitions(kerf_test_support PRIVATE KERF_SOURCE_DIR="${kerf_SOURCE_DIR}")
target_link_libraries(kerf_test_support PUBLIC GTest::gtest_main)

# kerf_test(NAME [GPU] SOURCES ... LIBRARIES ...). GPU tests are built only with CUDA.
function(kerf_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "GPU" "" "SOURCES;LIBRARIES")
  if(test_GPU AND NOT KERF_WITH_CUDA)
    return()
  endif()
  add_executable(${name} ${test_SOURCES})
  kerf_defaults(${name})
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
  target_link_libraries(${name} PRIVATE kerf_test_support ${test_LIBRARIES})
  set(label unit)
  if(test_GPU)
    set(label gpu)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${label} TIMEOUT 600)
endfunction()

kerf_add_subfolders()
