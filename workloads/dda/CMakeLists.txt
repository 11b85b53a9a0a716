kerf_workload(dda)
if(KERF_WITH_CUDA)
  target_link_libraries(kerf_dda PRIVATE CUDA::cufft)
endif()
