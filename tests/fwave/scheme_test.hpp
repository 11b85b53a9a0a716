#pragma once

#include <gtest/gtest.h>

#include <string>

#include "workloads/fwave/solver.hpp"

namespace kerf::fwave {

struct Subject {
  std::string name;
  MakeSolver<float> fp32;
  MakeSolver<double> fp64;
  bool (*can_run)() = [] { return true; };

  friend std::ostream& operator<<(std::ostream& out, const Subject& s) { return out << s.name; }
};

/// The tests that every variant must pass.
class Fwave : public testing::TestWithParam<Subject> {
  void SetUp() override {
    if (!GetParam().can_run()) GTEST_SKIP() << "no GPU";
  }
};

}  // namespace kerf::fwave
