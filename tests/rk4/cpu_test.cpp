#include <algorithm>
#include <cmath>

#include "tests/rk4/scheme_test.hpp"
#include "workloads/rk4/reference.hpp"

namespace kerf::rk4 {
namespace {

INSTANTIATE_TEST_SUITE_P(Cpu, Rk4,
                         testing::Values(Subject{"cpu", make_cpu<float>, make_cpu<double>}));

template <class Solve>
bool passes(const Sweep& sweep, std::int64_t steps, Solve states_after) {
  return std::ranges::all_of(checkpoints(steps), [&](std::int64_t checkpoint) {
    const auto check = judge<float>(sweep, checkpoint, states_after(checkpoint),
                                    reference_states(sweep, checkpoint));
    return !check || check->error <= check->tolerance;
  });
}

TEST(Rk4Check, SeesAWrongStepEvenInAChaoticSweepInFp32) {
  const Sweep sweep{.count = 16, .rho_min = 28, .rho_max = 40};
  auto stretched = sweep;
  stretched.dt *= 1.0001;
  const auto fp32 = make_cpu<float>;
  EXPECT_TRUE(passes(sweep, 5000, [&](auto steps) { return solve(fp32, sweep, steps); }));
  EXPECT_FALSE(passes(sweep, 5000, [&](auto steps) { return solve(fp32, sweep, steps + 1); }));
  EXPECT_FALSE(passes(sweep, 5000, [&](auto steps) { return solve(fp32, stretched, steps); }));
}

TEST(Rk4Check, SeesOneBadTrajectoryAtTheEndOfTheRun) {
  const Sweep sweep{.count = 100};
  for (const float damage : {0.01F, NAN}) {
    EXPECT_FALSE(passes(sweep, 1000, [&](auto steps) {
      auto states = solve(make_cpu<float>, sweep, steps);
      if (steps == 1000) states[17] += damage;
      return states;
    }));
  }
}

TEST(Rk4Check, AnUnstableStepIsRecognised) {
  EXPECT_FALSE(blows_up({.count = 100, .dt = 0.1}, 1000));
  EXPECT_TRUE(blows_up({.count = 100, .dt = 0.5}, 1000));
  EXPECT_TRUE(blows_up({.count = 100, .rho_max = 1e6}, 1000));
}

}  // namespace
}  // namespace kerf::rk4
