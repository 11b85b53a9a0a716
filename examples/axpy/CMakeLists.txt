cmake_minimum_required(VERSION 3.25)
project(axpy LANGUAGES CXX CUDA)

find_package(kerf REQUIRED)
add_executable(axpy axpy.cu)
target_link_libraries(axpy PRIVATE kerf::bench)
