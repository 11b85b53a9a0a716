file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kerf ${sources})
kerf_defaults(kerf)
# Parsing options is not hot, and optimising CLI11 in every file would double the build time.
target_compile_options(kerf PRIVATE -O1)
target_link_libraries(kerf PRIVATE CLI11::CLI11 kerf_reports)
foreach(part trace import export analysis runner profile gate results tables page)
  target_link_libraries(kerf PRIVATE $<TARGET_NAME_IF_EXISTS:kerf_${part}>)
endforeach()
