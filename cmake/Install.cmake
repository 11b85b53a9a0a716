# The installed tree, which can be moved, and the .deb and .tar.gz made from it.

include(CMakePackageConfigHelpers)

# Always lib, and not the system's own name for it: kerf finds its parts relative to itself.
install(TARGETS kerf kerf-workloads RUNTIME DESTINATION bin)
if(TARGET kerf-capture)
  install(TARGETS kerf-capture LIBRARY DESTINATION lib/kerf)
endif()

set(libraries bench benchmark_main protocol monitor reports)
foreach(name IN LISTS libraries)
  set_target_properties(kerf_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS kerf_${name} EXPORT kerf ARCHIVE DESTINATION lib/kerf)
endforeach()
install(DIRECTORY harness/bench/include/ DESTINATION include)
install(EXPORT kerf NAMESPACE kerf:: FILE kerf-targets.cmake DESTINATION lib/cmake/kerf)
configure_file(cmake/kerf-config.cmake.in package/kerf-config.cmake @ONLY)
write_basic_package_version_file(package/kerf-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/kerf-config.cmake
              ${PROJECT_BINARY_DIR}/package/kerf-config-version.cmake cmake/CudaSupport.cmake
        DESTINATION lib/cmake/kerf)

install(DIRECTORY configs examples reports/schema DESTINATION share/kerf USE_SOURCE_PERMISSIONS)
install(FILES README.md CHANGELOG.md LICENSE NOTICE DESTINATION share/doc/kerf)
install(DIRECTORY docs DESTINATION share/doc/kerf)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The kerf maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "Times GPU work, says where the rest of the time went, and fails a slower build.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The CUDA Toolkit may come from outside the package manager.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CUDAToolkit_LIBRARY_DIR})
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libbenchmark-dev, libfmt-dev")
include(CPack)
