#include "tests/support/gpu.hpp"
#include "tests/rk4/scheme_test.hpp"

namespace kerf::rk4 {
namespace {

INSTANTIATE_TEST_SUITE_P(
    Gpu, Rk4,
    testing::Values(Subject{"staged", make_staged<float>, make_staged<double>, test::has_gpu},
                    Subject{"tuned", make_tuned<float>, make_tuned<double>, test::has_gpu}));

}  // namespace
}  // namespace kerf::rk4
