find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)

kerf_test(import_test
          SOURCES kernel_names_test.cpp kineto_test.cpp nsys_test.cpp read_trace_test.cpp
          LIBRARIES kerf_import SQLite::SQLite3 ZLIB::ZLIB)
