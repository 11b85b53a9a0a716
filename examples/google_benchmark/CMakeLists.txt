cmake_minimum_required(VERSION 3.25)
project(adopted LANGUAGES CXX CUDA)

find_package(kerf REQUIRED)  # In place of find_package(benchmark).
add_executable(adopted adopted.cu)
target_link_libraries(adopted PRIVATE kerf::benchmark_main)  # In place of benchmark::benchmark.
