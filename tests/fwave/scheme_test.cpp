#include "tests/fwave/scheme_test.hpp"

#include <numeric>

#include "tests/fwave/golden.hpp"

namespace kerf::fwave {
namespace {

using Values = std::vector<double>;
using enum Boundary;
using enum Problem::Kind;

constexpr Grid grid_with(Boundary boundary, std::int64_t nx, std::int64_t ny) {
  return {{nx, boundary, boundary}, {ny, boundary, boundary}};
}

template <class T>
Values solve(MakeSolver<T> make, const Grid& grid, std::span<const double> water,
             std::span<const double> bed, const Schedule& schedule) {
  const auto solver = make(grid, nullptr);
  solver->load(std::vector<T>(water.begin(), water.end()), std::vector<T>(bed.begin(), bed.end()));
  solver->advance(schedule, {});
  const auto result = all_water(*solver, grid);
  return {result.begin(), result.end()};
}

// Two cells between open ends have one edge that matters, and a step of dt = dx subtracts its
// updates as they are.
template <class T>
void expect_golden_edges(MakeSolver<T> make, double tolerance) {
  for (const auto& [state, updates, scale] : golden::edges) {
    for (const std::size_t m : {2, 4}) {
      Values water{state[0], state[1], 0, 0, 0, 0};
      water[m] = state[2];
      water[m + 1] = state[3];
      const auto grid = m == 2 ? grid_with(Boundary::open, 2, 1) : grid_with(Boundary::open, 1, 2);
      const auto after = solve(make, grid, water, Values{state[4], state[5]}, {1, 1.0});
      const std::array<std::size_t, 4> places{0, m, 1, m + 1};
      for (std::size_t k = 0; k < places.size(); ++k) {
        EXPECT_NEAR(water[places[k]] - after[places[k]], updates[k], tolerance * scale[k])
            << testing::PrintToString(state);
      }
    }
  }
}

TEST_P(Fwave, SolvesTheGoldenEdgesAlongBothAxes) {
  expect_golden_edges(GetParam().fp64, 1e-14);
  expect_golden_edges(GetParam().fp32, 2e-6);
}

TEST_P(Fwave, MatchesTheGoldenFieldWithEachSetOfBoundaries) {
  for (const auto& run : golden::field_runs) {
    const auto error = [&](auto make) {
      return max_error(solve(make, run.grid, golden::initial_water, golden::bed, {20, 0.03125}),
                       run.water);
    };
    EXPECT_LE(error(GetParam().fp64), 1e-12);
    EXPECT_LE(error(GetParam().fp32), 2e-4);
  }
}

TEST_P(Fwave, ReachesTheExactMiddleStates) {
  constexpr auto grid = grid_with(Boundary::open, 1000, 1);
  for (const auto& exact : golden::middle_states) {
    Values water(3000);
    double speed = 0;
    for (int i = 0; i < 1000; ++i) {
      const double h = water[i] = i < 500 ? exact.h_left : exact.h_right;
      const double m = water[1000 + i] = i < 500 ? exact.m_left : exact.m_right;
      speed = std::max(speed, std::abs(m / h) + std::sqrt(gravity * h));
    }
    const Schedule schedule{600, 0.45 / speed};
    const auto depth = [&](auto make) {
      return middle_depth<double>(schedule, solve(make, grid, water, Values(1000), schedule));
    };
    EXPECT_NEAR(depth(GetParam().fp64), exact.h, 1e-3 * exact.h);
    EXPECT_NEAR(depth(GetParam().fp32), exact.h, 1e-3 * exact.h);
  }
}

TEST_P(Fwave, ALakeStaysExactlyAtRest) {
  for (const auto boundary : {Boundary::open, wall, periodic}) {
    const auto grid = grid_with(boundary, 67, 41);
    const auto fp64 = [&](int steps) { return solve(GetParam().fp64, grid, {lake}, steps); };
    const auto fp32 = [&](int steps) { return solve(GetParam().fp32, grid, {lake}, steps); };
    EXPECT_EQ(fp64(50), fp64(0));
    EXPECT_EQ(fp32(50), fp32(0));
  }
}

template <class T>
double volume_drift(MakeSolver<T> make, const Problem& problem) {
  constexpr auto grid = grid_with(wall, 200, 200);
  const auto volume = [&](int steps) {
    const auto water = solve(make, grid, problem, steps);
    return std::accumulate(water.begin(), water.begin() + grid.cells(), 0.0);
  };
  return std::abs(volume(200) / volume(0) - 1);
}

TEST_P(Fwave, WallsConserveTheWater) {
  for (const auto kind : {tsunami, choppy}) {
    EXPECT_LE(volume_drift(GetParam().fp64, {kind}), 1e-13);
    EXPECT_LE(volume_drift(GetParam().fp32, {kind}), 1e-7);
  }
}

TEST_P(Fwave, TheTsunamiInFp32IsAsCloseToFp64AsRoundingAllows) {
  const auto expected = GetParam().name == "atomic" ? added_one_at_a_time : added_together;
  constexpr auto grid = grid_with(wall, 200, 200);
  const auto fp64 = solve(GetParam().fp64, grid, {tsunami}, 200);
  const auto error = tsunami_error(solve(GetParam().fp32, grid, {tsunami}, 200), fp64);
  EXPECT_GT(max_error(fp64, solve(GetParam().fp64, grid, {tsunami}, 0)), 1);
  EXPECT_LE(error.h, 1.5 * expected.h);
  EXPECT_LE(error.m, 1.5 * expected.m);
}

void expect_check_passes(const Subject& subject, const Grid& grid, const Problem& problem,
                         std::int64_t steps) {
  const auto reference = solve(make_cpu<double>, grid, problem, steps);
  for (const auto& check :
       {judge<double>(problem, steps, solve(subject.fp64, grid, problem, steps), reference),
        judge<float>(problem, steps, solve(subject.fp32, grid, problem, steps), reference)}) {
    EXPECT_LE(check.error, check.tolerance)
        << grid.x.size << " x " << grid.y.size << ", boundary " << int(grid.x.low) << ", problem "
        << int(problem.kind) << ", h_right " << problem.h_right << ", " << steps << " steps";
  }
}

TEST_P(Fwave, PassesItsCheckOnAnyGrid) {
  const std::pair<int, int> sizes[] = {
      {1, 1},     {2, 3},   {1, 20011}, {20011, 1}, {3, 997}, {997, 2}, {26, 26}, {31, 97},
      {521, 263}, {8, 997}, {4, 997},   {997, 3},   {997, 4}, {5, 997}, {997, 5}, {7, 2}};
  std::int64_t steps = 0;
  for (const auto& [nx, ny] : sizes) {
    for (const auto boundary : {Boundary::open, wall, periodic}) {
      expect_check_passes(GetParam(), grid_with(boundary, nx, ny), {choppy}, steps++ % 8 + 1);
    }
    expect_check_passes(GetParam(), {{nx, periodic, periodic}, {ny, wall, Boundary::open}},
                        {choppy}, 7);
    expect_check_passes(GetParam(), {{nx, Boundary::open, wall}, {ny, periodic, periodic}},
                        {choppy}, 7);
  }
}

TEST_P(Fwave, PassesItsCheckOnLongRunsAndSteepDams) {
  for (const auto boundary : {Boundary::open, wall, periodic}) {
    for (const double h_right : {0.1, 1.0, 8.0, 9.9999, 1000.0}) {
      expect_check_passes(GetParam(), grid_with(boundary, 301, 1), {dam_break, 10, h_right}, 1500);
    }
    for (const auto kind : {tsunami, lake, choppy}) {
      expect_check_passes(GetParam(), grid_with(boundary, 41, 23), {kind}, 1500);
    }
  }
}

TEST_P(Fwave, EachFrameHoldsTheStateAtTheStartOfItsInterval) {
  constexpr auto grid = grid_with(wall, 131, 67);
  const Problem problem{choppy};
  for (const auto& starts : {std::vector{0, 7, 15, 23}, std::vector{0, 1, 2, 3, 4}}) {
    const auto solver = GetParam().fp64(grid, nullptr);
    solver->prepare_frames();
    solver->reset(problem);
    std::vector<Values> states;
    solver->advance({starts.back(), problem.dt_over_dx(), std::ssize(starts) - 1},
                    [&](auto frame) { states.emplace_back(frame.begin(), frame.end()); });
    states.push_back(all_water(*solver, grid));
    ASSERT_EQ(states.size(), starts.size());
    for (std::size_t i = 0; i < starts.size(); ++i) {
      EXPECT_LE(max_error(states[i], solve(make_cpu<double>, grid, problem, starts[i])), 1e-10);
    }
  }
}

}  // namespace
}  // namespace kerf::fwave
