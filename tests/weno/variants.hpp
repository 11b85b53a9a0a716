#pragma once

#include <gtest/gtest.h>

#include <limits>
#include <ostream>
#include <string>
#include <vector>

#include "workloads/weno/solver.hpp"

namespace kerf::weno {

/// A variant in one precision.
struct Subject {
  std::string name;
  MakeSolver<float>* make_fp32 = nullptr;
  MakeSolver<double>* make_fp64 = nullptr;
  bool on_gpu = false;
  /// Longer runs of the convergence tables are left out.
  double most_point_steps = std::numeric_limits<double>::infinity();

  friend void PrintTo(const Subject& subject, std::ostream* out) { *out << subject.name; }
};

class WenoVariant : public testing::TestWithParam<Subject> {
 protected:
  void SetUp() override;
};

}  // namespace kerf::weno
