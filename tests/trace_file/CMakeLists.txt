kerf_test(trace_file_test SOURCES trace_file_test.cpp LIBRARIES kerf_trace)
