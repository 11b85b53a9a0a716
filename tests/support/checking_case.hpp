#pragma once

#include <gtest/gtest.h>

#include <kerf/case.hpp>
#include <map>
#include <utility>

namespace kerf::test {

/// What a variant told its case.
struct Outcome {
  std::vector<Check> checks;
  std::map<std::string, double> outputs;
  Work work;

  [[nodiscard]] testing::AssertionResult passed() const {
    if (checks.empty()) return testing::AssertionFailure() << "nothing was checked";
    for (const Check& check : checks) {
      if (check.error <= check.tolerance) continue;
      return testing::AssertionFailure()
             << check.method << ": " << check.error << " is above " << check.tolerance;
    }
    return testing::AssertionSuccess();
  }
};

/// Runs a variant once, as the pass that checks does.
class CheckingCase final : public Case {
 public:
  explicit CheckingCase(Params params, CUstream_st* stream = nullptr)
      : params_(std::move(params)), stream_(stream) {}

  [[nodiscard]] const Params& params() const override { return params_; }
  [[nodiscard]] CUstream_st* stream() const override { return stream_; }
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
  CUstream_st* stream_;
  std::map<std::string, std::vector<double>> references_;
};

}  // namespace kerf::test
