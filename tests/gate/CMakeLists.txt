add_library(kerf_gate_simulation STATIC simulation.cpp)
kerf_defaults(kerf_gate_simulation)
target_link_libraries(kerf_gate_simulation PUBLIC kerf_gate)

kerf_test(gate_test SOURCES compare_test.cpp rates_test.cpp LIBRARIES kerf_gate_simulation)

# For scripts/bench/gate.
add_executable(gate-rates rates.cpp)
kerf_defaults(gate-rates)
target_link_libraries(gate-rates PRIVATE kerf_gate_simulation)

# One suite, built as it is and with each planted slowdown.
if(KERF_WITH_CUDA)
  foreach(plant base slower spill copy sync)
    add_executable(gate-${plant} planted.cu)
    kerf_defaults(gate-${plant})
    target_compile_definitions(gate-${plant} PRIVATE PLANT=${plant})
    target_link_libraries(gate-${plant} PRIVATE kerf::bench)
  endforeach()
  target_compile_options(gate-spill PRIVATE -maxrregcount=48)
endif()
