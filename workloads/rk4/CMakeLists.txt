kerf_workload(rk4)
# CMake 3.25 applies C++20 to .cu files too, without knowing nvcc's flag for it.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
