kerf_folder_library(kerf_monitor)
target_link_libraries(kerf_monitor PUBLIC kerf_reports PRIVATE ${CMAKE_DL_LIBS})
