#pragma once

namespace kerf {

/// How a suite was compiled, for its reports.
struct Compilation {
  const char* compiler = "";
  bool fast_math = false;
};

#define KERF_QUOTE(text) #text
#define KERF_DOTTED(major, minor) KERF_QUOTE(major) "." KERF_QUOTE(minor)

#if defined(__CUDACC_VER_MAJOR__)
#define KERF_DEVICE_COMPILER "nvcc " KERF_DOTTED(__CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__) ", "
#else
#define KERF_DEVICE_COMPILER ""
#endif

#if defined(__clang__)
#define KERF_HOST_COMPILER "Clang " KERF_DOTTED(__clang_major__, __clang_minor__)
#else
#define KERF_HOST_COMPILER "GNU " KERF_DOTTED(__GNUC__, __GNUC_MINOR__)
#endif

/// That of the file which includes this header. nvcc's --use_fast_math defines no macro, so
/// kerf's CMake package defines KERF_FAST_MATH where it sees that flag.
#if defined(__FAST_MATH__) || defined(KERF_FAST_MATH)
static constexpr Compilation kThisCompilation{KERF_DEVICE_COMPILER KERF_HOST_COMPILER, true};
#else
static constexpr Compilation kThisCompilation{KERF_DEVICE_COMPILER KERF_HOST_COMPILER, false};
#endif

}  // namespace kerf
