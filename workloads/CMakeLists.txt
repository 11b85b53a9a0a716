find_package(OpenMP REQUIRED COMPONENTS CXX)

# The library kerf_NAME, of this folder's sources. It defines kerf::NAME::register_workload.
function(kerf_workload name)
  kerf_folder_library(kerf_${name})
  target_link_libraries(kerf_${name} PUBLIC kerf::bench OpenMP::OpenMP_CXX PRIVATE fmt::fmt)
  # Setting errno keeps sqrt from being vectorised, and traps do the same to conditionals. Neither
  # flag changes a result.
  target_compile_options(kerf_${name} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno -fno-trapping-math>
    $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
endfunction()

kerf_subfolders(all_workloads)
set(KERF_WORKLOADS "" CACHE STRING "The workloads to build; empty for all")
set(workloads ${KERF_WORKLOADS})
if(NOT workloads)
  set(workloads ${all_workloads})
endif()

set(declarations "")
set(registrations "")
foreach(name IN LISTS workloads)
  add_subdirectory(${name})
  string(APPEND declarations "namespace kerf::${name} { void register_workload(Registry&); }\n")
  string(APPEND registrations "  kerf::${name}::register_workload(registry);\n")
endforeach()
set(compiler "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
if(KERF_WITH_CUDA)
  string(PREPEND compiler "nvcc ${CMAKE_CUDA_COMPILER_VERSION}, ")
endif()
configure_file(main.cpp.in main.cpp @ONLY)

add_executable(kerf-workloads ${CMAKE_CURRENT_BINARY_DIR}/main.cpp)
kerf_defaults(kerf-workloads)
list(TRANSFORM workloads PREPEND kerf_)
target_link_libraries(kerf-workloads PRIVATE kerf::bench ${workloads})
