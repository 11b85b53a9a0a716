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
