#include "tests/support/gpu.hpp"
#include "tests/fwave/scheme_test.hpp"

namespace kerf::fwave {
namespace {

INSTANTIATE_TEST_SUITE_P(
    Gpu, Fwave,
    testing::Values(Subject{"atomic", make_atomic<float>, make_atomic<double>, test::has_gpu},
                    Subject{"tuned", make_tuned<float>, make_tuned<double>, test::has_gpu}));

}  // namespace
}  // namespace kerf::fwave
