#include <array>
#include <numbers>

#include "tests/dda/support.hpp"

namespace kerf::dda::test {
namespace {

Settings with(Settings settings, const Settings& more) {
  for (const auto& [name, value] : more) settings[name] = value;
  return settings;
}

/// The largest cases take seconds on a host, so only `tuned` runs them.
std::vector<Golden> golden_cases_for(const std::string& variant) {
  std::vector<Golden> cases = golden_cases;
  if (variant != "tuned") std::erase_if(cases, [](const Golden& c) { return c.dipoles > 1e5; });
  return cases;
}

TEST_P(Dda, GivesTheCrossSectionsOfAdda) {
  for (const Golden& golden : golden_cases_for(GetParam())) {
    SCOPED_TRACE(golden.name);
    const Outcome outcome = run(GetParam(), "fp64", with(golden.settings, {{"tolerance", 1e-10}}));
    EXPECT_TRUE(outcome.passed());
    EXPECT_EQ(outcome.outputs.at("dipoles"), golden.dipoles);
    EXPECT_NEAR(outcome.outputs.at("q_ext"), golden.q_ext, 1e-8 * golden.q_ext);
    // Without absorption, only rounding is left of q_abs.
    EXPECT_NEAR(outcome.outputs.at("q_abs"), golden.q_abs,
                1e-8 * std::abs(golden.q_abs) + 1e-15 * golden.q_ext);
  }
}

TEST_P(Dda, ComesCloseToAddaInFp32) {
  for (const Golden& golden : golden_cases_for(GetParam())) {
    SCOPED_TRACE(golden.name);
    const Outcome outcome = run(GetParam(), "fp32", golden.settings);
    EXPECT_TRUE(outcome.passed());
    EXPECT_NEAR(outcome.outputs.at("q_ext"), golden.q_ext, 2e-5 * golden.q_ext);
    EXPECT_NEAR(outcome.outputs.at("q_abs"), golden.q_abs, 2e-5 * golden.q_ext);
  }
}

TEST_P(Dda, IteratesAsAddaDoes) {
  for (const Golden& golden : golden_cases) {
    if (golden.dipoles > 1e4) continue;
    SCOPED_TRACE(golden.name);
    EXPECT_NEAR(run(GetParam(), "fp64", golden.settings).outputs.at("iterations"),
                golden.iterations, 1);
    const Outcome early = run(GetParam(), "fp64", with(golden.settings, {{"max_iterations", 3}}));
    EXPECT_NEAR(early.outputs.at("residual"), golden.third_residual, 1e-9);
  }
}

TEST_P(Dda, MultipliesBoxesOfAnyShape) {
  const std::array<int, 3> boxes[] = {{1, 1, 1},     {2, 1, 1},     {1, 2, 3},   {13, 7, 17},
                                      {31, 31, 2},   {1, 97, 5},    {3, 2, 701}, {20011, 1, 1},
                                      {1, 523, 499}, {1100, 17, 16}};
  for (const auto& [x, y, z] : boxes) {
    for (const char* precision : {"fp32", "fp64"}) {
      EXPECT_TRUE(
          run(GetParam(), precision, with(box_settings(x, y, z), {{"mode", "matvec"}})).passed())
          << x << " x " << y << " x " << z << " in " << precision;
    }
  }
}

TEST_P(Dda, MultipliesAndSolvesSmallSpheres) {
  for (const int grid : {1, 2, 3, 11}) {
    for (const char* precision : {"fp32", "fp64"}) {
      for (const char* mode : {"matvec", "solve"}) {
        EXPECT_TRUE(run(GetParam(), precision, {{"grid", grid}, {"mode", mode}}).passed())
            << mode << " of grid " << grid << " in " << precision;
      }
    }
  }
}

TEST_P(Dda, SolvesABoxOneWavelengthLongWhereTheIncidentFieldIsOrthogonalToItself) {
  const Settings box{{"shape", "box"}, {"grid", 8}, {"size", 2 * std::numbers::pi}};
  const Outcome nearby = run(GetParam(), "fp64", with(box, {{"size", 6.31}}));
  for (const char* precision : {"fp32", "fp64"}) {
    const Outcome outcome = run(GetParam(), precision, box);
    EXPECT_TRUE(outcome.passed()) << precision;
    EXPECT_NEAR(outcome.outputs.at("q_ext"), nearby.outputs.at("q_ext"), 0.02);
    EXPECT_TRUE(run(GetParam(), precision, with(box, {{"m_re", 1.0}})).passed()) << precision;
  }
}

TEST_P(Dda, ASolveThatRunsOutOfIterationsFailsItsCheckAndKeepsItsOutputs) {
  const Outcome outcome = run(GetParam(), "fp32", {{"grid", 8}, {"max_iterations", 2}});
  EXPECT_FALSE(outcome.passed());
  EXPECT_EQ(outcome.outputs.at("iterations"), 2);
  EXPECT_EQ(outcome.outputs.at("converged"), 0);
  EXPECT_EQ(outcome.work.units, 2 * 280);
}

TEST_P(Dda, Fp32DoesNotClaimAToleranceThatOnlyItsRecurrenceReaches) {
  const Outcome outcome = run(GetParam(), "fp32", {{"grid", 8}, {"tolerance", 1e-12}});
  EXPECT_FALSE(outcome.passed());
  EXPECT_EQ(outcome.outputs.at("converged"), 0);
  EXPECT_LT(outcome.outputs.at("residual"), 1e-5);
}

}  // namespace
}  // namespace kerf::dda::test
