#include "tests/weno/variants.hpp"

namespace kerf::weno {
namespace {

/// The longest runs would take `dynamic` minutes, at six launches for each point and step.
constexpr double kDynamicPointSteps = 140'000;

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

}  // namespace
}  // namespace kerf::weno
