#include <kerf/cuda.hpp>

#include "tests/support/gpu.hpp"
#include "tests/weno/variants.hpp"
#include "workloads/weno/check.hpp"

namespace kerf::weno {
namespace {

/// The longest runs would take `dynamic` minutes, at six launches for each point and step.
constexpr double kDynamicPointSteps = 70'000;

INSTANTIATE_TEST_SUITE_P(Gpu, WenoVariant,
                         testing::Values(Subject{"dynamic_fp32", make_dynamic<float>, nullptr, true,
                                                 kDynamicPointSteps},
                                         Subject{"dynamic_fp64", nullptr, make_dynamic<double>,
                                                 true, kDynamicPointSteps},
                                         Subject{"flat_fp32", make_flat<float>, nullptr, true},
                                         Subject{"flat_fp64", nullptr, make_flat<double>, true},
                                         Subject{"capped_fp32", make_capped<float>, nullptr, true},
                                         Subject{"capped_fp64", nullptr, make_capped<double>, true},
                                         Subject{"split_fp32", make_split<float>, nullptr, true},
                                         Subject{"split_fp64", nullptr, make_split<double>, true},
                                         Subject{"tuned_fp32", make_tuned<float>, nullptr, true},
                                         Subject{"tuned_fp64", nullptr, make_tuned<double>, true}),
                         testing::PrintToStringParamName());

std::size_t pending_launch_limit() {
  std::size_t limit = 0;
  check(cudaDeviceGetLimit(&limit, cudaLimitDevRuntimePendingLaunchCount), "read the limit");
  return limit;
}

TEST(WenoDynamic, AChildThatFailsToLaunchFailsTheRunAndTheLimitIsRestored) {
  KERF_REQUIRE_GPU();
  const std::size_t usual_limit = pending_launch_limit();
  const Stream stream;
  {
    const auto solver = make_dynamic<float>(rough_setup({103, 103}, 1), stream.get());
    check(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, usual_limit / 2),
          "lower the limit");
    solver->reset();
    try {
      solver->run();
      ADD_FAILURE() << "the run passed";
    } catch (const CudaError& error) {
      EXPECT_TRUE(std::string(error.what()).starts_with("cannot launch a child grid"))
          << error.what();
    }
  }
  EXPECT_EQ(pending_launch_limit(), usual_limit);
}

}  // namespace
}  // namespace kerf::weno
