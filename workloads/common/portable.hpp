#pragma once

// Lets one piece of physics serve the CPU and the GPU.

#ifdef __CUDACC__
#define KERF_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define KERF_HOST_DEVICE [[gnu::always_inline]] inline
#endif

/// Compiles a function for AVX-512, AVX2 and the baseline, and picks one at load time. Put it on
/// the function that an OpenMP loop calls: a parallel region is outlined and would not be cloned.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define KERF_VECTOR_CLONES [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define KERF_VECTOR_CLONES
#endif

/// The body of a GPU variant. A build without CUDA still lists the variant, and skips its cases.
#if KERF_WITH_CUDA
#define KERF_ON_GPU(c, ...) __VA_ARGS__
#else
#define KERF_ON_GPU(c, ...) (c).skip("kerf was built without CUDA")
#endif
