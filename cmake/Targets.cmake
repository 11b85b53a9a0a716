# What every target of kerf's has in common.

function(kerf_defaults target)
  target_include_directories(${target} PRIVATE ${kerf_SOURCE_DIR})
  target_compile_options(${target} PRIVATE
    # Designated initialisers leave fields at their defaults on purpose.
    $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wshadow -Wno-missing-field-initializers>
    $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 warns falsely of "text" + std::string (its bug 105651).
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>)
  endif()
  if(KERF_WERROR)
    target_compile_options(${target} PRIVATE
      $<$<COMPILE_LANGUAGE:CXX>:-Werror>
      $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
  endif()
endfunction()

# A static library of the .cpp files in this folder and, with CUDA, its .cu files.
function(kerf_folder_library target)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  if(KERF_WITH_CUDA)
    file(GLOB kernels CONFIGURE_DEPENDS *.cu)
    list(APPEND sources ${kernels})
  endif()
  add_library(${target} STATIC ${sources} ${ARGN})
  kerf_defaults(${target})
endfunction()

# The names of the folders below this one that have a CMakeLists.txt.
function(kerf_subfolders result)
  file(GLOB lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
  list(TRANSFORM lists REPLACE "/CMakeLists.txt" "")
  set(${result} ${lists} PARENT_SCOPE)
endfunction()

function(kerf_add_subfolders)
  kerf_subfolders(folders)
  foreach(folder IN LISTS folders)
    add_subdirectory(${folder})
  endforeach()
endfunction()
