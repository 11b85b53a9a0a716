kerf_test(export_test SOURCES view_test.cpp LIBRARIES kerf_export)
