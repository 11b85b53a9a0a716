find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)

set(sqlite SQLite::SQLite3)
if(TARGET SQLite3::SQLite3)  # Its name in later versions of CMake.
  set(sqlite SQLite3::SQLite3)
endif()

kerf_folder_library(kerf_import)
target_link_libraries(kerf_import PUBLIC kerf_trace
                                  PRIVATE simdjson::simdjson ${sqlite} ZLIB::ZLIB)
