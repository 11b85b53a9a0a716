if(TARGET kerf_fwave)
  kerf_test(fwave_test SOURCES scheme_test.cpp cpu_test.cpp LIBRARIES kerf_fwave)
  kerf_test(fwave_gpu_test GPU SOURCES scheme_test.cpp gpu_test.cpp LIBRARIES kerf_fwave)
endif()
