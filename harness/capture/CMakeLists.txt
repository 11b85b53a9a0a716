if(NOT KERF_WITH_CUDA)
  return()
endif()
if(NOT TARGET CUDA::cupti)
  message(WARNING "kerf: this CUDA Toolkit has no CUPTI, so kerf will not be able to trace")
  return()
endif()

# CUPTI and the driver are loaded at run time: the program may bring a CUPTI of its own.
file(GLOB parts CONFIGURE_DEPENDS host/*.cpp counters/*.cpp)
kerf_folder_library(kerf_capture ${parts})
target_include_directories(kerf_capture SYSTEM PUBLIC
                           $<TARGET_PROPERTY:CUDA::cupti,INTERFACE_INCLUDE_DIRECTORIES>
                           ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(kerf_capture PUBLIC kerf_profile Threads::Threads ${CMAKE_DL_LIBS})
# Only the static runtime has the reader of unwind tables that host/code_map.cpp calls.
target_link_options(kerf_capture INTERFACE -static-libgcc)
get_filename_component(cupti_folder ${CUDA_cupti_LIBRARY} DIRECTORY)
set_source_files_properties(cupti_library.cpp PROPERTIES
                            COMPILE_DEFINITIONS KERF_CUPTI_FOLDER="${cupti_folder}")

# It is loaded into anyone's program, so it needs only the C library and exports only its hooks.
add_library(kerf-capture MODULE injection/entry.cpp)
kerf_defaults(kerf-capture)
target_link_libraries(kerf-capture PRIVATE kerf_capture)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/injection/exports.map)
set_target_properties(kerf-capture PROPERTIES LINK_DEPENDS ${exports})
target_link_options(kerf-capture PRIVATE -static-libstdc++
  LINKER:--version-script=${exports},--as-needed,--gc-sections,--no-undefined,-z,nodelete,-z,now)
