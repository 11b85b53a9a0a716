#pragma once

#include <gtest/gtest.h>

#include <string>

#include "workloads/rk4/ensemble.hpp"

namespace kerf::rk4 {

template <class T>
std::vector<T> solve(MakeEnsemble<T> make, const Sweep& sweep, std::int64_t steps) {
  const auto ensemble = make(sweep, nullptr);
  ensemble->reset();
  ensemble->advance(steps);
  return ensemble->states();
}

struct Subject {
  std::string name;
  MakeEnsemble<float> fp32;
  MakeEnsemble<double> fp64;
  bool (*can_run)() = [] { return true; };

  friend std::ostream& operator<<(std::ostream& out, const Subject& s) { return out << s.name; }
};

/// The tests that every variant must pass.
class Rk4 : public testing::TestWithParam<Subject> {
  void SetUp() override {
    if (!GetParam().can_run()) GTEST_SKIP() << "no GPU";
  }
};

}  // namespace kerf::rk4
