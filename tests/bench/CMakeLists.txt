kerf_test(bench_tests SOURCES sampler_test.cpp LIBRARIES kerf::bench kerf_protocol)
