kerf_folder_library(kerf_reports)
target_link_libraries(kerf_reports PUBLIC fmt::fmt nlohmann_json::nlohmann_json Boost::headers)
set_source_files_properties(report_file.cpp PROPERTIES
                            COMPILE_DEFINITIONS KERF_VERSION="${kerf_VERSION}")

kerf_add_subfolders()
