#include <algorithm>
#include <fstream>
#include <kerf/check.hpp>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>
#include <optional>

#include "tests/support/paths.hpp"
#include "tests/weno/variants.hpp"
#include "workloads/weno/check.hpp"

#if KERF_WITH_CUDA
#include <kerf/cuda.hpp>

#include "tests/support/gpu.hpp"
#endif

namespace kerf::weno {

void WenoVariant::SetUp() {
#if KERF_WITH_CUDA
  if (GetParam().on_gpu) {
    KERF_REQUIRE_GPU();
  }
#endif
}

namespace {

using Field = std::vector<double>;
using Plan = Setup;  // Inside a test, GoogleTest hides the name.

constexpr std::array<std::pair<const char*, Boundary>, 3> kBoundaries = {
    {{"periodic", Boundary::periodic}, {"open", Boundary::open}, {"wall", Boundary::wall}}};

const Subject& subject() { return WenoVariant::GetParam(); }
bool in_fp64() { return subject().make_fp64 != nullptr; }

template <class T>
Field evolve_in(MakeSolver<T>* make, const Setup& setup, int stage, int runs) {
  CUstream_st* stream = nullptr;
#if KERF_WITH_CUDA
  std::optional<Stream> owner;
  if (subject().on_gpu) stream = owner.emplace().get();
#endif
  const auto solver = make(setup, stream);
  solver->reset();
  for (int k = 0; k < runs; ++k) {
    solver->reset();
    solver->run();
  }
  const std::vector<T> field = field_of(*solver, setup.grid, stage);
  return {field.begin(), field.end()};
}

Field evolve(const Setup& setup, int stage = 0, int runs = 1) {
  return in_fp64() ? evolve_in(subject().make_fp64, setup, stage, runs)
                   : evolve_in(subject().make_fp32, setup, stage, runs);
}

Field initial_field(const Setup& setup) { return evolve(setup, 0, 0); }

const nlohmann::json& golden() {
  static const auto values =
      nlohmann::json::parse(std::ifstream(test::source_file("tests/weno/golden.json")));
  return values;
}

Field joined(const nlohmann::json& planes) {
  Field field;
  for (const auto& plane : planes) field.insert(field.end(), plane.begin(), plane.end());
  return field;
}

Setup golden_setup(Boundary boundary) {
  const auto& field = golden()["field"];
  static const Field initial = joined(field["initial"]);
  const Grid grid{field["nx"], field["ny"], boundary};
  return {grid, field["dx"], field["dy"], field["dt"], field["steps"], initial};
}

/// Holds each L1 error to its golden value, and returns them.
std::vector<double> expect_golden_errors(const std::string& name) {
  const Problem& problem = find_problem(name);
  std::vector<double> errors;
  for (const auto& row : golden()["runs"][name]) {
    const int n = row["n"];
    const Setup setup = problem.setup(n, name == "sod" ? 1 : n, row["steps"], problem.duration);
    if (static_cast<double>(setup.grid.points() * setup.steps) > subject().most_point_steps) break;
    const Field field = evolve(setup);
    errors.push_back(l1_error(problem, setup, std::span(field).first(setup.grid.points())));
    EXPECT_NEAR(errors.back(), row["l1"], in_fp64() ? 1e-12 : 2e-6) << "n = " << n;
  }
  EXPECT_FALSE(errors.empty());
  return errors;
}

void expect_like_reference(const Setup& setup) {
  // All variants share a reference, which takes longer than they do.
  static std::map<std::tuple<int, int, Boundary, std::int64_t>, Field> references;
  Field& expected = references[{setup.grid.nx, setup.grid.ny, setup.grid.boundary, setup.steps}];
  if (expected.empty()) expected = field_of(*solve(make_cpu<double>, setup), setup.grid);
  EXPECT_LE(max_error(evolve(setup), expected), in_fp64() ? 1e-13 : 1e-5)
      << setup.grid.nx << "x" << setup.grid.ny << ", " << setup.steps << " steps";
}

TEST_P(WenoVariant, RightHandSideMatchesAnOutsideCode) {
  Plan setup = golden_setup(Boundary::open);
  setup.steps = 1;
  const Field initial = initial_field(setup);
  Field rate = evolve(setup, 1);
  for (std::size_t k = 0; k < rate.size(); ++k) rate[k] = (rate[k] - initial[k]) / setup.dt;
  EXPECT_LE(max_error(rate, joined(golden()["field"]["rhs_open"])), in_fp64() ? 1e-11 : 1e-3);
}

TEST_P(WenoVariant, TenStepsMatchUnderEachBoundary) {
  for (const auto& [name, boundary] : kBoundaries) {
    const Field field = evolve(golden_setup(boundary));
    EXPECT_LE(max_error(field, joined(golden()["field"]["final"][name])), in_fp64() ? 1e-12 : 5e-5)
        << name;
  }
}

TEST_P(WenoVariant, WaveConvergesAtFifthOrder) {
  const std::vector<double> errors = expect_golden_errors("wave");
  ASSERT_GE(errors.size(), 2U);
  for (std::size_t k = 1; in_fp64() && k < errors.size(); ++k) {
    EXPECT_GE(std::log2(errors[k - 1] / errors[k]), 4.8);
  }
}

TEST_P(WenoVariant, VortexHasTheGoldenErrors) { expect_golden_errors("vortex"); }

TEST_P(WenoVariant, ShockTubeHasTheGoldenErrors) { expect_golden_errors("sod"); }

TEST_P(WenoVariant, ClosedBoundariesKeepMassAndEnergy) {
  for (const Boundary boundary : {Boundary::periodic, Boundary::wall}) {
    const Plan setup = rough_setup({23, 17, boundary}, 20);
    const Field initial = initial_field(setup);
    const Field field = evolve(setup);
    const std::size_t points = setup.grid.points();
    for (const int component : {0, kEnergy}) {
      const auto total = [&](const double* values) {
        return std::accumulate(values + component * points, values + (component + 1) * points, 0.0);
      };
      EXPECT_NEAR(total(field.data()) / total(initial.data()), 1, in_fp64() ? 1e-14 : 2e-7);
    }
  }
}

TEST_P(WenoVariant, QuadrantsStayPositiveAndSymmetric) {
  const Problem& problem = find_problem("quadrants");
  const int n = 96.0 * 96 * 384 <= subject().most_point_steps ? 96 : 24;
  const Plan setup = problem.setup(n, n, 4 * n, problem.duration);
  const Grid& grid = setup.grid;
  const Field field = evolve(setup);
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < n; ++i) {
      const State<double> state = read(field.data(), grid.points(), grid.offset(i, j));
      State<double> mirrored = read(field.data(), grid.points(), grid.offset(j, i));
      std::swap(mirrored[1], mirrored[2]);
      ASSERT_GT(state[0], 0.13);
      ASSERT_GT(primitives(state).pressure, 0.025);
      ASSERT_LE(max_error(state, mirrored), in_fp64() ? 1e-12 : 5e-5);
    }
  }
}

TEST_P(WenoVariant, TinyPrimeAndThinGridsMatchTheReference) {
  for (const auto& [name, boundary] : kBoundaries) {
    SCOPED_TRACE(name);
    for (const auto& [nx, ny] : {std::pair{1, 1},
                                 {2, 1},
                                 {1, 2},
                                 {2, 3},
                                 {5, 4},
                                 {37, 41},
                                 {1, 601},
                                 {601, 1},
                                 {3, 211},
                                 {211, 3}}) {
      expect_like_reference(rough_setup({nx, ny, boundary}, 2));
    }
  }
}

TEST_P(WenoVariant, GridsOfManyTilesMatchTheReference) {
  // This is more than one parent launch of `dynamic` covers, and as much as it has time for.
  expect_like_reference(rough_setup({239, 211, Boundary::wall}, 1));
  if (std::isfinite(subject().most_point_steps)) return;
  for (const auto& [name, boundary] : kBoundaries) {
    SCOPED_TRACE(name);
    for (const auto& [nx, ny] : {std::pair{601, 331},
                                 {1, 100003},
                                 {100003, 1},
                                 {2, 50021},
                                 {50021, 3},
                                 {7, 20011},
                                 {20011, 7},
                                 {4, 9973},
                                 {9973, 2},
                                 {13, 9973},
                                 {9973, 32}}) {
      expect_like_reference(rough_setup({nx, ny, boundary}, 2));
    }
  }
}

TEST_P(WenoVariant, EveryStepIsTakenWhateverTheirNumber) {
  for (const int steps : {1, 32, 33, 70}) {
    expect_like_reference(rough_setup({7, 5, Boundary::wall}, steps));
  }
}

TEST_P(WenoVariant, ResetMakesTheNextRunTheSame) {
  const Plan setup = rough_setup({19, 11, Boundary::open}, 2);
  EXPECT_EQ(evolve(setup, 0, 3), evolve(setup));
}

/// Every variant folds its indices with the same code, so this holds it to the definitions: a
/// narrow grid must behave as the wider periodic grid that its ghost layers spell out.
TEST_P(WenoVariant, GridsNarrowerThanTheStencilRepeatOrMirrorThemselves) {
  for (const Boundary boundary : {Boundary::periodic, Boundary::wall}) {
    const Plan narrow = rough_setup({2, 1, boundary}, 2);
    Plan wide = rough_setup({8, 8, Boundary::periodic}, 2);
    const auto unfolded = [&](const Field& field) {
      const bool wall = boundary == Boundary::wall;
      Field values;
      for (int c = 0; c < kComponents; ++c) {
        for (int point = 0; point < 64; ++point) {
          const bool flip_x = wall && point % 4 >= 2;
          const bool flip_y = wall && point / 8 % 2 == 1;
          const double value = field[2 * c + (flip_x ? 1 - point % 2 : point % 2)];
          values.push_back((c == 1 && flip_x) || (c == 2 && flip_y) ? -value : value);
        }
      }
      return values;
    };
    const Field initial = unfolded(initial_field(narrow));
    wide.initial = initial;
    EXPECT_LE(max_error(unfolded(evolve(narrow)), evolve(wide)), in_fp64() ? 1e-13 : 1e-5);
  }
}

}  // namespace
}  // namespace kerf::weno
