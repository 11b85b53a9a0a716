#include <cmath>
#include <filesystem>

#include "tests/fwave/scheme_test.hpp"
#include "workloads/fwave/frame_file.hpp"
#include "workloads/fwave/reference.hpp"

namespace kerf::fwave {
namespace {

namespace fs = std::filesystem;

INSTANTIATE_TEST_SUITE_P(Cpu, Fwave,
                         testing::Values(Subject{"cpu", make_cpu<float>, make_cpu<double>}));

TEST(FwaveProblem, TheTsunamiLiftsTheBedWithin500MetresOfTheCentre) {
  // Cells are 100 m wide, and (47, 50) is centred on (-250, 50).
  constexpr Grid grid{{100}, {100}};
  const auto bed = [&](int i, int j) { return Problem{}.cell<double>(grid, i, j).b; };
  EXPECT_NEAR(bed(47, 50), -100 + 5 * 0.99, 1e-12);
  EXPECT_NEAR(bed(52, 50), -100 - 5 * 0.99, 1e-12);
  EXPECT_EQ(bed(44, 50), -100);
  EXPECT_EQ(bed(47, 55), -100);
}

TEST(FwaveCheck, SeesAWrongStepAndABadCellInFp32) {
  constexpr Grid grid{{40}, {30}};
  const Problem problem{Problem::Kind::choppy};
  const auto reference = reference_water(grid, problem, 7);
  const auto passes = [&](const std::vector<float>& water) {
    const auto check = judge<float>(problem, 7, water, reference);
    return check.error <= check.tolerance;
  };
  const auto solver = make_cpu<float>(grid, nullptr);
  const auto right = solve(make_cpu<float>, grid, problem, 7);
  EXPECT_TRUE(passes(right));

  solver->reset(problem);
  solver->advance({7, 1.001 * problem.dt_over_dx()}, {});
  EXPECT_FALSE(passes(all_water(*solver, grid)));

  for (const std::size_t place : {std::size_t{0}, right.size() - 1}) {
    for (const float damage : {0.05F, NAN}) {
      auto water = right;
      water[place] += damage;
      EXPECT_FALSE(passes(water));
    }
  }
}

TEST(FwaveCheck, ALakeMayNotMoveAtAll) {
  constexpr Grid grid{{40}, {30}};
  const Problem problem{Problem::Kind::lake};
  auto water = solve(make_cpu<float>, grid, problem, 7);
  water.back() = 1e-6F;
  const auto check = judge<float>(problem, 7, water, reference_water(grid, problem, 7));
  EXPECT_GT(check.error, check.tolerance);
}

/// Sweeps a line between walls as `atomic` does: each edge adds its own updates to its two cells.
void sweep_edge_by_edge(float* h, float* m, const float* b, std::int64_t cells, std::int64_t stride,
                        float dt_over_dx) {
  std::vector<Side<float>> sides(cells + 2);
  for (std::int64_t i = 0; i < cells; ++i) {
    sides[i + 1] = side_of<float>({h[i * stride], m[i * stride]}, b[i * stride]);
  }
  const auto apply = [&](std::int64_t i, Water<float> update) {
    if (i < 0 || i == cells) return;
    h[i * stride] -= dt_over_dx * update.h;
    m[i * stride] -= dt_over_dx * update.m;
  };
  for (std::int64_t i = 0; i <= cells; ++i) {
    const auto updates = solve_edge(sides[i], sides[i + 1]);
    apply(i - 1, updates.left);
    apply(i, updates.right);
  }
}

TEST(FwaveRounding, AddingUpdatesOneAtATimeExplainsTheErrorOfAtomic) {
  constexpr std::int64_t n = 200;
  constexpr Grid grid{{n}, {n}};
  const Problem tsunami;
  std::vector<float> water(3 * grid.cells());
  std::vector<float> bed(grid.cells());
  const auto fields = Fields<float>::of(water.data(), bed.data(), grid.cells());
  for (std::int64_t k = 0; k < grid.cells(); ++k) {
    fields.set(k, tsunami.cell<float>(grid, k % n, k / n));
  }
  const auto dt_over_dx = static_cast<float>(tsunami.dt_over_dx());
  for (int step = 0; step < 200; ++step) {
    for (std::int64_t row = 0; row < grid.cells(); row += n) {
      sweep_edge_by_edge(fields.h + row, fields.hu + row, fields.b + row, n, 1, dt_over_dx);
    }
    for (std::int64_t i = 0; i < n; ++i) {
      sweep_edge_by_edge(fields.h + i, fields.hv + i, fields.b + i, n, n, dt_over_dx);
    }
  }
  const auto error = tsunami_error(water, solve(make_cpu<double>, grid, tsunami, 200));
  EXPECT_NEAR(error.h / added_one_at_a_time.h, 1, 0.25);
  EXPECT_NEAR(error.m / added_one_at_a_time.m, 1, 0.25);
}

TEST(FwaveCheck, WindowsSolvedAloneEqualThoseOfTheWholeGrid) {
  const Grid grids[] = {
      {{1031, Boundary::open, Boundary::wall}, {1021, Boundary::periodic, Boundary::periodic}},
      {{350'003, Boundary::periodic, Boundary::periodic}, {3, Boundary::wall, Boundary::open}}};
  const Problem problem{Problem::Kind::choppy};
  for (const auto& grid : grids) {
    const auto solver = make_cpu<double>(grid, nullptr);
    run_without_frames(*solver, problem, 4);
    const auto cells = checked_cells(grid);
    EXPECT_LT(std::ssize(cells), grid.cells() / 2);
    EXPECT_EQ(cells.front(), 0);
    EXPECT_EQ(cells.back(), grid.cells() - 1);
    EXPECT_LE(max_error(solver->water_at(cells), reference_water(grid, problem, 4)), 1e-11);
  }
}

TEST(FrameFile, HasNoNameAndHoldsOneFrame) {
  FrameFile file;
  for (int frame = 0; frame < 3; ++frame) file.write(std::vector<std::byte>(1000));
  int found = 0;
  for (const auto& descriptor : fs::directory_iterator("/proc/self/fd")) {
    if (fs::read_symlink(descriptor).string().find("kerf-frames") == std::string::npos) continue;
    ++found;
    EXPECT_EQ(fs::hard_link_count(descriptor), 0);
    EXPECT_EQ(fs::file_size(descriptor), 1000);
  }
  EXPECT_EQ(found, 1);
}

}  // namespace
}  // namespace kerf::fwave
