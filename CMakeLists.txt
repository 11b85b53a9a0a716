cmake_minimum_required(VERSION 3.25)
project(kerf VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "GPU profiling and benchmarking harness")

option(KERF_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(KERF_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The build tree has the layout of an installed one, so kerf finds its parts the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/kerf)

# An installed kerf still finds the CUDA libraries that it was built with.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(cmake/Cuda.cmake)
include(cmake/Targets.cmake)

find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(benchmark 1.7 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)

add_subdirectory(reports)
add_subdirectory(harness)
add_subdirectory(workloads)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
endif()

if(KERF_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
