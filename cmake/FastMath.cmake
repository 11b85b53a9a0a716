# nvcc's --use_fast_math defines no macro, so it is looked for among a suite's options.
function(kerf_watch_for_fast_math library)
  set(options "$<TARGET_PROPERTY:COMPILE_OPTIONS>")
  set_property(TARGET ${library} APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS
    $<BUILD_INTERFACE:$<$<BOOL:$<FILTER:${options},INCLUDE,use_fast_math>>:KERF_FAST_MATH>>)
  if(CMAKE_CUDA_FLAGS MATCHES use_fast_math)
    set_property(TARGET ${library} APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS
                 $<BUILD_INTERFACE:KERF_FAST_MATH>)
  endif()
endfunction()
