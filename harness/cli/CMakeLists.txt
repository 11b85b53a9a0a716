file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kerf ${sources})
kerf_defaults(kerf)
# Parsing options is not hot, and optimising CLI11 in every file would double the build time.
target_compile_options(kerf PRIVATE -O1)
target_link_libraries(kerf PRIVATE CLI11::CLI11 kerf_analysis kerf_export kerf_gate kerf_import
                      kerf_page kerf_profile kerf_results kerf_runner kerf_tables)
