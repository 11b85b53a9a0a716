# Tests of the real programs, in Python: one CTest entry for each file.

function(has_pytest result candidate)
  execute_process(COMMAND ${candidate} -c "import pytest, jsonschema"
                  RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(KERF_PYTHON python3 VALIDATOR has_pytest REQUIRED)

file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  get_filename_component(name ${file} NAME_WE)
  add_test(NAME cli.${name} COMMAND ${KERF_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${file})
  set(label cli)
  if(name MATCHES "_gpu$")
    set(label gpu)
  endif()
  set_tests_properties(cli.${name} PROPERTIES
    LABELS ${label} TIMEOUT 3000 ENVIRONMENT KERF_BUILD_DIR=${kerf_BINARY_DIR}
    SKIP_REGULAR_EXPRESSION "(^|\n)[0-9]+ skipped in ")
endforeach()
