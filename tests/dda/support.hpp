#pragma once

#include <gtest/gtest.h>

#include <kerf/registry.hpp>

#include "tests/dda/golden.hpp"
#include "tests/support/checking_case.hpp"

namespace kerf::dda::test {

const Variant& variant_named(const std::string& name);

/// The defaults with `settings` in their place, resolved.
Params params_of(const Settings& settings);

/// A box with these sides, and cells a quarter wide.
Settings box_settings(int x, int y, int z);

using kerf::test::Outcome;

/// What `body` tells a case that has these settings.
Outcome outcome_of(const Settings& settings, const std::function<void(Case&)>& body);

/// Runs a registered variant once, with its check.
Outcome run(const std::string& variant, const std::string& precision, const Settings& settings);

/// The tests that every variant passes. Each test program instantiates them for its own variants.
class Dda : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override;
};

}  // namespace kerf::dda::test
