#include "tests/dda/support.hpp"

#include <algorithm>

#include "workloads/dda/workload.hpp"

#if KERF_WITH_CUDA
#include "tests/support/gpu.hpp"
#endif

namespace kerf::dda::test {
namespace {

const Workload& workload() {
  static const Registry registry = [] {
    Registry result;
    register_workload(result);
    return result;
  }();
  return registry.workloads().front();
}

CUstream_st* test_stream() {
#if KERF_WITH_CUDA
  return cudaStreamPerThread;
#else
  return nullptr;
#endif
}

}  // namespace

const Variant& variant_named(const std::string& name) {
  return *std::ranges::find(workload().variants(), name,
                            [](const Variant& variant) { return variant.info.name; });
}

Params params_of(const Settings& settings) {
  Params params(settings);
  for (const Param& param : workload().params()) {
    if (!params.has(param.name) && !param.defaults.empty()) {
      params.set(param.name, param.defaults.front());
    }
  }
  workload().resolver()(params);
  return params;
}

Settings box_settings(int x, int y, int z) {
  return {{"shape", "box"},
          {"grid", x},
          {"aspect_y", static_cast<double>(y) / x},
          {"aspect_z", static_cast<double>(z) / x},
          {"size", x / 4.0},
          {"m_re", 1.5},
          {"m_im", 0.1}};
}

Outcome outcome_of(const Settings& settings, const std::function<void(Case&)>& body) {
  kerf::test::CheckingCase c(params_of(settings), test_stream());
  body(c);
  return c.outcome;
}

Outcome run(const std::string& variant, const std::string& precision, const Settings& settings) {
  const auto& precisions = variant_named(variant).precisions;
  return outcome_of(settings,
                    std::ranges::find(precisions, precision, &Variant::Precision::name)->run);
}

void Dda::SetUp() {
#if KERF_WITH_CUDA
  if (variant_named(GetParam()).info.on_cpu) return;
  KERF_REQUIRE_GPU();
#endif
}

}  // namespace kerf::dda::test
