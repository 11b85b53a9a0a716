kerf_folder_library(kerf_reports)
target_link_libraries(kerf_reports PUBLIC fmt::fmt
  # Headers alone, so that users of an installed kerf::bench need not have them.
  $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> $<BUILD_INTERFACE:Boost::headers>)
set_source_files_properties(report_file.cpp PROPERTIES
                            COMPILE_DEFINITIONS KERF_VERSION="${kerf_VERSION}")

kerf_add_subfolders()
