#include "harness/trace/kernel_names.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "harness/trace/names.hpp"

namespace kerf {
namespace {

using Strings = std::vector<std::string>;

std::string alone(const std::string& name) { return short_kernel_names({name}).at(0); }

TEST(KernelNames, OnlyMangledNamesAreDemangled) {
  EXPECT_EQ(demangle("_Z5saxpyifPfS_"), "saxpy(int, float, float*, float*)");
  EXPECT_EQ(demangle("f"), "f");
  EXPECT_EQ(demangle("_Z!"), "_Z!");
}

TEST(KernelNames, AKernelWithNoNamesakeKeepsOnlyItsName) {
  EXPECT_EQ(alone("_Z5saxpyifPfS_"), "saxpy");
  EXPECT_EQ(alone("void weno::(anonymous namespace)::step<float, 128>(float const*)"), "step");
  EXPECT_EQ(alone("void a::<unnamed>::norm<float, (bool)0>(int, const T1 *)"), "norm");
  EXPECT_EQ(alone("std::enable_if<!(false), void>::type internal::gemvx::kernel<int>(P)"),
            "kernel");
}

TEST(KernelNames, NamesakesKeepWhatTellsThemApart) {
  EXPECT_EQ(short_kernel_names({"void step<3, float, 64>(int)", "void step<3, double, 64>(int)",
                                "void step<3, double, 128>(int)"}),
            (Strings{"step<float>", "step<double, 64>", "step<double, 128>"}));
  EXPECT_EQ(short_kernel_names({"a::fill(int)", "b::fill(int)", "copy(float*)", "copy(double*)"}),
            (Strings{"fill<a>", "fill<b>", "copy<float>", "copy<double>"}));
  EXPECT_EQ(short_kernel_names({"k(int*)", "k(int)"}), (Strings{"k (2)", "k"}));
  EXPECT_EQ(short_kernel_names({"_Z1ki", "k(int)"}), (Strings{"k", "k"}));
}

TEST(KernelNames, AmrexLambdasAreNamedByTheFunctionThatHoldsThem) {
  const auto lambda = [](const std::string& number) {
    const auto user =
        "Castro::hydro(amrex::MultiFab&, double)::{lambda(int, int, int)#" + number + "}";
    return "void amrex::launch_global<256, amrex::ParallelFor<256, " + user +
           ", void>(amrex::Gpu::KernelInfo const&, amrex::Box const&, " + user +
           " const&)::{lambda()#1}>(T2)";
  };
  EXPECT_EQ(alone(lambda("1")), "ParallelFor<hydro>");
  EXPECT_EQ(short_kernel_names({lambda("1"), lambda("2")}),
            (Strings{"ParallelFor<hydro, #1>", "ParallelFor<hydro, #2>"}));
  EXPECT_EQ(alone("void amrex::launch_global<(int)256, void amrex::ParallelFor<(int)256, "
                  "advance(amrex::MultiFab &)::[lambda(int, int, int) (instance 2)], void>(const "
                  "amrex::Box &, T2 &&)::[lambda() (instance 1)]>(T2)"),
            "ParallelFor<advance>");
}

TEST(KernelNames, GenericKernelsAreNamedByWhatTheyRun) {
  EXPECT_EQ(alone("void Kokkos::Impl::cuda_parallel_launch_local_memory<Kokkos::Impl::ParallelFor<"
                  "LAMMPS_NS::PairLJ<Kokkos::Cuda>, Kokkos::RangePolicy<Kokkos::Cuda, "
                  "LAMMPS_NS::TagCompute>, Kokkos::Cuda> >(T1)"),
            "ParallelFor<PairLJ>");
  EXPECT_EQ(alone("void thrust::cuda_cub::core::_kernel_agent<thrust::cuda_cub::__parallel_for::"
                  "ParallelForAgent<thrust::cuda_cub::__transform::unary_transform_f<"
                  "thrust::device_ptr<float4>, main::{lambda(float4)#1}>, long>, long>(T1, long)"),
            "ParallelForAgent<main>");
  EXPECT_EQ(alone("void at::native::vectorized_elementwise_kernel<4, at::native::BinaryFunctor<"
                  "float, at::native::binary_internal::MulFunctor<float> >, OffsetCalculator<1> "
                  ">(int)"),
            "vectorized_elementwise_kernel<MulFunctor>");
  EXPECT_EQ(alone("void cutlass::Kernel<cutlass_80_gemm_64x64>(cutlass_80_gemm_64x64::Params)"),
            "cutlass_80_gemm_64x64");
}

TEST(KernelNames, FortranAndJuliaLoseTheirCompilersDecoration) {
  EXPECT_EQ(alone("__solver_MOD_relax$_omp_fn$0"), "relax$_omp_fn$0");
  EXPECT_EQ(alone("nvkernel_solver_relax__F1L42_2_"), "solver_relax__F1L42_2");
  EXPECT_EQ(alone("__omp_offloading_fd02_1a2b3c_relax_l42"), "relax_l42");
  EXPECT_EQ(alone("relax_42_gpu"), "relax_42_gpu");
  EXPECT_EQ(alone("_Z23julia_diffuse_step_312713CuDeviceArrayI7Float32Li2ELi1EE"), "diffuse_step");
  EXPECT_EQ(short_kernel_names(
                {"_Z4vadd13CuDeviceArrayI7Float32Li1EE", "_Z4vadd13CuDeviceArrayI7Float64Li1EE"}),
            (Strings{"vadd<Float32>", "vadd<Float64>"}));
}

TEST(KernelNames, AMangledNameTooLongForTheDemanglerStillGivesItsFunction) {
  std::string arguments;
  for (int i = 0; i < 300; ++i) arguments += "4Cell";
  EXPECT_EQ(alone("_ZN4mesh5sweepI" + arguments + "EEvv"), "sweep");
}

TEST(KernelNames, OtherTextIsLeftAsItIs) {
  for (const auto* name : {"</script><img src=x onerror=alert(1)>", "my kernel (v2)", "a/b=c"}) {
    EXPECT_EQ(alone(name), name);
  }
}

TEST(KernelNames, AnyNamesStayDistinctAndShort) {
  const Strings pieces = {"void ", "a",    "b_",       "::",     "<",  ">",
                          "(",     ")",    "{lambda(", ")#1}",   ", ", "-",
                          "_Z",    " (2)", "__x_MOD_", "julia_", "7",  std::string(70, 'w')};
  std::mt19937 random(1);
  std::set<std::string> distinct;
  while (distinct.size() < 5000) {
    std::string name;
    for (auto count = random() % 9; count > 0; --count) name += pieces[random() % pieces.size()];
    distinct.insert(demangle(name));
  }
  const Strings short_names = short_kernel_names({distinct.begin(), distinct.end()});
  EXPECT_EQ(std::set(short_names.begin(), short_names.end()).size(), distinct.size());
  for (const auto& name : short_names) EXPECT_LT(name.size(), 250) << name;
}

TEST(ApiName, LosesVersionAndStreamSuffixes) {
  EXPECT_EQ(api_name("cudaMemcpy_ptds_v7000"), "cudaMemcpy");
  EXPECT_EQ(api_name("cuMemcpyHtoDAsync_v2_ptsz"), "cuMemcpyHtoDAsync");
  EXPECT_EQ(api_name("MPI_Wait"), "MPI_Wait");
}

}  // namespace
}  // namespace kerf
