#pragma once

#include <gtest/gtest.h>

#include "tests/support/subject.hpp"
#include "workloads/rk4/ensemble.hpp"

namespace kerf::rk4 {

template <class T>
std::vector<T> solve(MakeEnsemble<T> make, const Sweep& sweep, std::int64_t steps) {
  const auto ensemble = make(sweep, nullptr);
  ensemble->reset();
  ensemble->advance(steps);
  return ensemble->states();
}

using Subject = test::Subject<MakeEnsemble>;
class Rk4 : public test::EveryVariant<Subject> {};

}  // namespace kerf::rk4
