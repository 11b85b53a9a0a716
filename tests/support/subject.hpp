#pragma once

#include <gtest/gtest.h>

#include <string>

namespace kerf::test {

/// A variant under test, by what makes it in each precision.
template <template <class> class Make>
struct Subject {
  std::string name;
  Make<float> fp32;
  Make<double> fp64;
  bool (*can_run)() = [] { return true; };

  friend std::ostream& operator<<(std::ostream& out, const Subject& s) { return out << s.name; }
};

/// The tests that every variant of a workload must pass.
template <class Variant>
class EveryVariant : public testing::TestWithParam<Variant> {
  void SetUp() override {
    if (!this->GetParam().can_run()) GTEST_SKIP() << "no GPU";
  }
};

}  // namespace kerf::test
