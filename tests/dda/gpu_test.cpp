#include "tests/support/gpu.hpp"
#include <kerf/cuda.hpp>

#include "tests/dda/support.hpp"
#include "workloads/dda/pass_plan.hpp"
#include "workloads/dda/verify.hpp"

namespace kerf::dda::test {
namespace {

INSTANTIATE_TEST_SUITE_P(Gpu, Dda, testing::Values("host_solver", "cufft", "tuned"),
                         [](const auto& test) { return test.param; });

template <class T>
double tuned_error(Settings settings, std::size_t shared_bytes) {
  settings["mode"] = "matvec";
  const Problem problem = problem_from(params_of(settings));
  const Stream stream;
  const auto system = device_system(
      problem, pruned_product<T>(problem.particle, stream.get(), shared_bytes), stream.get());
  system->reset();
  system->run();
  return max_error(parts_of(system->result(1)), parts_of(reference_product(problem)));
}

void expect_right_product(const Settings& settings, std::size_t shared_bytes) {
  EXPECT_LT(tuned_error<double>(settings, shared_bytes), 1e-14);
  EXPECT_LT(tuned_error<float>(settings, shared_bytes), 5e-6);
}

TEST(DdaTuned, IsRightWithEveryRadixInEveryPlace) {
  KERF_REQUIRE_GPU();
  for (int n = 1; n <= 300; n += 1 + n / 12) {
    SCOPED_TRACE(n);
    expect_right_product(box_settings(n, n, std::min(n, 2)), 0);
  }
}

TEST(DdaTuned, IsRightOnACardWithTheLeastSharedMemory) {
  KERF_REQUIRE_GPU();
  expect_right_product(box_settings(600, 250, 2), guaranteed_shared_bytes);
}

TEST(DdaTuned, IsRightWhenEveryAxisTakesSeveralPasses) {
  KERF_REQUIRE_GPU();
  expect_right_product({{"grid", 37}}, 4096);
  expect_right_product(box_settings(700, 19, 3), 4096);
  expect_right_product(box_settings(700, 13, 3), 4096);
}

}  // namespace
}  // namespace kerf::dda::test
