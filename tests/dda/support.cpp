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

class RecordingCase final : public Case {
 public:
  explicit RecordingCase(Params params) : params_(std::move(params)) {}

  [[nodiscard]] const Params& params() const override { return params_; }
  [[nodiscard]] CUstream_st* stream() const override {
#if KERF_WITH_CUDA
    return cudaStreamPerThread;
#else
    return nullptr;
#endif
  }
  [[nodiscard]] bool checking() const override { return true; }
  void work(const Work& work) override { outcome.work = work; }
  void check(const Check& check) override { outcome.checks.push_back(check); }
  void measure(const std::function<void()>& body, const std::function<void()>& reset) override {
    reset();
    body();
  }
  const std::vector<double>& reference(const std::function<std::vector<double>()>& compute,
                                       const std::string& key) override {
    return references_[key] = compute();
  }
  void output(const std::string& name, std::vector<double> values) override {
    outcome.outputs[name] = values.at(0);
  }

  Outcome outcome;

 private:
  void keep_answer(std::size_t /*count*/, const std::function<double(std::size_t)>& /*value_at*/,
                   const std::string& /*note*/) override {}

  Params params_;
  std::map<std::string, std::vector<double>> references_;
};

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

testing::AssertionResult Outcome::passed() const {
  if (checks.empty()) return testing::AssertionFailure() << "nothing was checked";
  for (const Check& check : checks) {
    if (check.error <= check.tolerance) continue;
    return testing::AssertionFailure()
           << check.method << ": " << check.error << " is above " << check.tolerance;
  }
  return testing::AssertionSuccess();
}

Outcome outcome_of(const Settings& settings, const std::function<void(Case&)>& body) {
  RecordingCase c(params_of(settings));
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
