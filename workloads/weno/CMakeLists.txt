kerf_workload(weno)

if(KERF_WITH_CUDA)
  # Launching from the device needs relocatable code, which would slow the other kernels.
  add_library(kerf_weno_children STATIC dynamic/children.cu)
  kerf_defaults(kerf_weno_children)
  set_target_properties(kerf_weno_children PROPERTIES
    CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
  target_compile_options(kerf_weno_children PRIVATE --expt-relaxed-constexpr)
  target_link_libraries(kerf_weno_children PRIVATE kerf::bench)
  target_link_libraries(kerf_weno PRIVATE kerf_weno_children)
endif()
