#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace kerf::capture {

/// Throws if the library has no such function.
inline void* find_function(void* library, const char* name) {
  if (void* function = dlsym(library, name)) return function;
  throw std::runtime_error(std::string("the CUDA driver or its CUPTI is too old: it has no ") +
                           name);
}

}  // namespace kerf::capture

/// Declares a member that points to the function of this name in the member `library`. The second
/// step spells the name as cuda.h's macros do, with its version.
#define KERF_IMPORT(name) KERF_IMPORT_AS_SPELLED(name)
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is the name being declared
#define KERF_IMPORT_AS_SPELLED(name) \
  decltype(&::name) name = reinterpret_cast<decltype(&::name)>(find_function(library, #name))
// NOLINTEND(bugprone-macro-parentheses)
