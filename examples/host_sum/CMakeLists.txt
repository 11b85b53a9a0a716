cmake_minimum_required(VERSION 3.25)
project(host_sum LANGUAGES CXX)

find_package(kerf REQUIRED)
add_executable(host_sum host_sum.cpp)
target_link_libraries(host_sum PRIVATE kerf::bench)
