cmake_minimum_required(VERSION 3.25)
project(copy LANGUAGES CXX CUDA)

find_package(kerf REQUIRED)
add_executable(copy copy.cu)
target_link_libraries(copy PRIVATE kerf::bench)
