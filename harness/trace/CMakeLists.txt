kerf_folder_library(kerf_trace)
target_link_libraries(kerf_trace PUBLIC kerf_reports)

kerf_add_subfolders()
