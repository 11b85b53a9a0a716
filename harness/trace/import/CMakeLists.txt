find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)

kerf_folder_library(kerf_import)
target_link_libraries(kerf_import PUBLIC kerf_trace
                                  PRIVATE simdjson::simdjson SQLite::SQLite3 ZLIB::ZLIB)
