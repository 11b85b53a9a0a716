#pragma once

#include <kerf/case.hpp>
#include <map>
#include <string>
#include <vector>

#include "harness/bench/suite.hpp"

namespace kerf {

/// The reference answers of the workload and parameters that ran last.
struct References {
  std::string owner;
  std::map<std::string, std::vector<double>> by_key;
};

/// The Case that a variant sees during one pass.
class RunningCase final : public Case {
 public:
  RunningCase(const protocol::PlannedCase& planned, const PassContext& context,
              References& references, protocol::Outcome& outcome);

  [[nodiscard]] const Params& params() const override { return params_; }
  [[nodiscard]] CUstream_st* stream() const override;
  void work(const Work& work) override;
  void measure(const std::function<void()>& body, const std::function<void()>& reset) override;
  [[nodiscard]] bool checking() const override;
  void check(const Check& check) override;
  const std::vector<double>& reference(const std::function<std::vector<double>()>& compute,
                                       const std::string& key) override;
  void output(const std::string& name, std::vector<double> values) override;

  [[nodiscard]] bool measured() const { return measured_; }

 private:
  void keep_answer(std::size_t count, const std::function<double(std::size_t)>& value_at,
                   const std::string& note) override;
  void take_samples(const std::function<double()>& invoke);

  const protocol::PlannedCase& planned_;
  const protocol::Plan& plan_;
  /// Null in a CPU variant.
  const Device* device_;
  References& references_;
  protocol::Outcome& outcome_;
  Params params_;
  bool measured_ = false;
};

Params to_params(const std::map<std::string, Scalar>& values);

}  // namespace kerf
