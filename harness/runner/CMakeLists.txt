# The built-in configs are compiled in, so that kerf needs no data folder.
file(GLOB configs CONFIGURE_DEPENDS ${kerf_SOURCE_DIR}/configs/*.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${configs})
set(entries "")
foreach(config IN LISTS configs)
  get_filename_component(name ${config} NAME_WE)
  file(READ ${config} text)
  string(APPEND entries "{\"${name}\", R\"json(${text})json\"},\n")
endforeach()
file(CONFIGURE OUTPUT built_in_configs.inc CONTENT "@entries@" @ONLY)

kerf_folder_library(kerf_runner)
target_include_directories(kerf_runner PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(kerf_runner PUBLIC kerf_protocol
                      PRIVATE kerf_monitor kerf_trace kerf_analysis kerf_profile)
