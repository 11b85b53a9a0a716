#include "tests/rk4/scheme_test.hpp"

#include <algorithm>
#include <kerf/check.hpp>

#include "tests/rk4/golden.hpp"
#include "workloads/rk4/reference.hpp"

namespace kerf::rk4 {
namespace {

using Precise = std::array<long double, 3>;

/// The textbook step, which shares nothing with the variants.
Precise textbook(long double rho, int steps) {
  const long double dt = 0.01L;
  const auto f = [&](Precise u) -> Precise {
    return {10 * (u[1] - u[0]), rho * u[0] - u[1] - u[0] * u[2], u[0] * u[1] - 8 * u[2] / 3};
  };
  const auto plus = [](Precise u, long double time, Precise k) -> Precise {
    return {u[0] + time * k[0], u[1] + time * k[1], u[2] + time * k[2]};
  };
  Precise u{10, 10, 10};
  for (int done = 0; done < steps; ++done) {
    const auto k1 = f(u);
    const auto k2 = f(plus(u, dt / 2, k1));
    const auto k3 = f(plus(u, dt / 2, k2));
    const auto k4 = f(plus(u, dt, k3));
    u = plus(plus(plus(plus(u, dt / 6, k1), dt / 3, k2), dt / 3, k3), dt / 6, k4);
  }
  return u;
}

constexpr Sweep original{.count = 7680};

std::vector<Precise> textbook_sweep(int steps) {
  std::vector<Precise> states;
  states.reserve(original.count);
  for (std::size_t i = 0; i < original.count; ++i) {
    states.push_back(textbook(21.0 * static_cast<double>(i) / 7679, steps));
  }
  return states;
}

template <class T>
std::vector<double> errors(const std::vector<T>& states, const std::vector<Precise>& expected) {
  const auto n = expected.size();
  std::vector<double> result(n);
  for (std::size_t i = 0; i < n; ++i) {
    result[i] = max_error(std::array{states[i], states[n + i], states[2 * n + i]}, expected[i]);
  }
  return result;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

TEST_P(Rk4, MatchesTheGoldenStates) {
  for (const auto& golden : golden_states) {
    SCOPED_TRACE(golden.rho);
    const Sweep sweep{.rho_max = golden.rho};
    const auto fp64 = [&](int steps) { return solve(GetParam().fp64, sweep, steps); };
    const auto fp32 = [&](int steps) { return solve(GetParam().fp32, sweep, steps); };
    EXPECT_LE(max_error(fp64(1), golden.after_1), 1e-14);
    EXPECT_LE(max_error(fp32(1), golden.after_1), 5e-6);
    EXPECT_LE(max_error(fp64(100), golden.after_100), std::min(golden.fp64_tolerance, 1e-11));
    EXPECT_LE(max_error(fp32(100), golden.after_100), golden.rho < 18 ? 1e-4 : 1e-3);
    EXPECT_LE(max_error(fp64(1000), golden.after_1000), golden.fp64_tolerance);
    if (golden.fp32_tolerance > 0) {
      EXPECT_LE(max_error(fp32(1000), golden.after_1000), golden.fp32_tolerance);
    }
  }
}

TEST_P(Rk4, TheWholeSweepIsWithinTheToleranceOfEachBand) {
  static const auto expected = textbook_sweep(1000);
  const auto fp64 = errors(solve(GetParam().fp64, original, 1000), expected);
  const auto fp32 = errors(solve(GetParam().fp32, original, 1000), expected);
  for (std::size_t i = 0; i < original.count; ++i) {
    const double rho = original.rho(i);
    ASSERT_LE(fp64[i], rho <= 19 ? 1e-10 : rho <= 19.7 ? 1e-9 : 1e-6) << rho;
    if (rho > 19.7) continue;
    const bool near_saddle = rho >= 7.5 && rho <= 7.8;
    ASSERT_LE(fp32[i], rho > 19 ? 1e-1 : near_saddle ? 1e-2 : 1e-3) << rho;
  }
  EXPECT_LE(median(fp64), 1e-13);
  EXPECT_LE(median(fp32), 5e-5);
}

TEST_P(Rk4, EveryTrajectoryIsAccurateAfter100Steps) {
  static const auto expected = textbook_sweep(100);
  for (const double error : errors(solve(GetParam().fp64, original, 100), expected)) {
    ASSERT_LE(error, 1e-11);
  }
  for (const double error : errors(solve(GetParam().fp32, original, 100), expected)) {
    ASSERT_LE(error, 2e-3);
  }
}

template <class T>
void expect_mirror_symmetry(MakeEnsemble<T> make) {
  constexpr std::size_t count = 257;
  auto mirrored = solve(make, {.count = count, .start = {-10, -10, 10}}, 1000);
  for (std::size_t i = 0; i < 2 * count; ++i) mirrored[i] = -mirrored[i];
  EXPECT_EQ(mirrored, solve(make, {.count = count}, 1000));
}

TEST_P(Rk4, AMirroredStartGivesMirroredStates) {
  expect_mirror_symmetry(GetParam().fp32);
  expect_mirror_symmetry(GetParam().fp64);
}

template <class T>
void expect_check_passes(MakeEnsemble<T> make, const Sweep& sweep, std::int64_t steps) {
  for (const auto checkpoint : checkpoints(steps)) {
    const auto check = judge<T>(sweep, checkpoint, solve(make, sweep, checkpoint),
                                reference_states(sweep, checkpoint));
    ASSERT_TRUE(check || checkpoint > 10);
    if (!check) continue;
    EXPECT_LE(check->error, check->tolerance)
        << check->method << ", rho to " << sweep.rho_max << ", dt " << sweep.dt;
  }
}

TEST_P(Rk4, PassesItsCheckAtAnySizeRangeAndStep) {
  const std::pair<Sweep, std::int64_t> runs[] = {
      {{.count = 1}, 1},
      {{.count = 2}, 7},
      {{.count = 1009}, 1003},
      {{.count = 1'000'003}, 3},
      {{.count = 131, .rho_min = 7.6, .rho_max = 7.7}, 1000},
      {{.count = 67, .rho_min = 24, .rho_max = 200}, 3000},
      {{.count = 67, .rho_min = -100, .rho_max = 1}, 500},
      {{.count = 67, .rho_min = 1e5, .rho_max = 1e6, .dt = 1e-4}, 300},
      {{.count = 131, .dt = 0.1}, 200},
      // Chaotic at first, and then settled on either fixed point.
      {{.count = 31, .rho_min = 20, .rho_max = 23, .dt = 0.05}, 4000},
      {{.count = 33, .dt = 1e-9}, 1000},
  };
  for (const auto& [sweep, steps] : runs) {
    expect_check_passes(GetParam().fp32, sweep, steps);
    expect_check_passes(GetParam().fp64, sweep, steps);
  }
}

}  // namespace
}  // namespace kerf::rk4
