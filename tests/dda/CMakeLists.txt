if(TARGET kerf_dda)
  kerf_test(dda_test SOURCES support.cpp variant_test.cpp cpu_test.cpp LIBRARIES kerf_dda)
  kerf_test(dda_gpu_test GPU SOURCES support.cpp variant_test.cpp gpu_test.cpp LIBRARIES kerf_dda)
endif()
