if(TARGET kerf_rk4)
  kerf_test(rk4_test SOURCES scheme_test.cpp cpu_test.cpp LIBRARIES kerf_rk4)
  kerf_test(rk4_gpu_test GPU SOURCES scheme_test.cpp gpu_test.cpp LIBRARIES kerf_rk4)
endif()
