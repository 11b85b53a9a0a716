#include <algorithm>
#include <map>

#include "tests/support/checking_case.hpp"
#include "tests/weno/variants.hpp"
#include "workloads/weno/check.hpp"
#include "workloads/weno/tiling.hpp"
#include "workloads/weno/workload.hpp"

namespace kerf::weno {
namespace {

INSTANTIATE_TEST_SUITE_P(Cpu, WenoVariant,
                         testing::Values(Subject{"cpu_fp32", make_cpu<float>, nullptr},
                                         Subject{"cpu_fp64", nullptr, make_cpu<double>}),
                         testing::PrintToStringParamName());

Params resolved(const std::string& problem, std::int64_t nx,
                std::map<std::string, ParamValue> more = {}) {
  Params params(std::move(more));
  params.set("problem", problem);
  params.set("nx", nx);
  Registry registry;
  register_workload(registry);
  registry.workloads().front().resolver()(params);
  return params;
}

TEST(WenoParams, DefaultToTheProblemsCustomaryRun) {
  const Params wave = resolved("wave", 64);
  EXPECT_EQ(wave.integer("ny"), 64);
  EXPECT_EQ(wave.integer("steps"), 128);
  EXPECT_EQ(wave.real("t_end"), 0.5);
  EXPECT_EQ(resolved("vortex", 64).integer("steps"), 32);
  EXPECT_EQ(resolved("vortex", 1).integer("steps"), 1);
  EXPECT_EQ(resolved("sod", 100, {{"ny", 1}}).integer("steps"), 100);
  EXPECT_EQ(resolved("quadrants", 96).integer("steps"), 384);
}

TEST(WenoParams, StepsOrEndTimeAloneKeepTheCustomaryStep) {
  EXPECT_EQ(resolved("wave", 64, {{"steps", 32}}).real("t_end"), 0.125);
  EXPECT_EQ(resolved("wave", 64, {{"t_end", 0.125}}).integer("steps"), 32);
  EXPECT_EQ(resolved("quadrants", 30, {{"t_end", 0.1}}).integer("steps"), 40);
  EXPECT_EQ(resolved("wave", 4, {{"ny", 64}, {"t_end", 1e-9}}).integer("steps"), 1);
}

TEST(WenoParams, AnUnstableRunIsRefusedWithTheStepsThatWouldDo) {
  try {
    resolved("wave", 64, {{"steps", 10}, {"t_end", 0.5}});
    FAIL() << "accepted";
  } catch (const ParamError& error) {
    EXPECT_EQ(error.name(), "steps");
    EXPECT_NE(std::string(error.what()).find("at least 87"), std::string::npos) << error.what();
  }
  EXPECT_NO_THROW(resolved("wave", 64, {{"steps", 87}, {"t_end", 0.5}}));
}

TEST(WenoParams, AnEndTimeOutOfReachIsRefused) {
  EXPECT_THROW(resolved("wave", 64, {{"t_end", 0.0}}), ParamError);
  EXPECT_THROW(resolved("wave", 64, {{"t_end", 1e300}}), ParamError);
}

using test::Outcome;

template <class T>
Outcome outcome_of(const Params& params, MakeSolver<T>* make) {
  test::CheckingCase c(params);
  run_case(c, make);
  return c.outcome;
}

TEST(WenoCase, ReportsItsErrorAndWork) {
  const Outcome outcome = outcome_of(resolved("wave", 16), make_cpu<double>);
  EXPECT_TRUE(outcome.passed());
  EXPECT_NEAR(outcome.outputs.at("l1_error"), 8.084e-4, 1e-7);
  EXPECT_NEAR(outcome.outputs.at("mean_density"), 1, 1e-14);
  EXPECT_EQ(outcome.work.units, 16 * 16 * 32);
  EXPECT_EQ(outcome.work.flops, 3406 * outcome.work.units);
  EXPECT_EQ(outcome.work.bytes, 256 * outcome.work.units);
}

TEST(WenoCase, FloatPassesOnEveryProblemAtTheLongestStepAllowed) {
  for (const std::string& name : problem_names()) {
    for (const int n : {1, 2, 3, 7, 16, 61}) {
      const double t_end = 200 * find_problem(name).longest_step(n, n);
      EXPECT_THROW(resolved(name, n, {{"steps", 199}, {"t_end", t_end}}), ParamError);
      const Outcome outcome =
          outcome_of(resolved(name, n, {{"steps", 200}, {"t_end", t_end}}), make_cpu<float>);
      EXPECT_TRUE(outcome.passed()) << name << " " << n << ": " << outcome.checks.at(0).error;
    }
  }
}

TEST(WenoCase, ALongRunSaysHowManyStepsWereChecked) {
  const Outcome outcome = outcome_of(resolved("sod", 800, {{"ny", 1}}), make_cpu<float>);
  EXPECT_TRUE(outcome.passed());
  EXPECT_EQ(outcome.checks.at(0).method, "largest absolute error after the first 256 of 800 steps");
  EXPECT_NEAR(outcome.outputs.at("l1_error"), 9.147e-4, 1e-6);
}

TEST(WenoCase, AMissingStepFailsEvenWhereAStepChangesLessThanRounding) {
  const Outcome outcome = outcome_of<float>(resolved("wave", 16, {{"steps", 4}, {"t_end", 1e-9}}),
                                            [](const weno::Setup& setup, CUstream_st* stream) {
                                              weno::Setup shorter = setup;
                                              --shorter.steps;
                                              return make_cpu<float>(shorter, stream);
                                            });
  EXPECT_FALSE(outcome.passed());
}

TEST(WenoCase, TheRoughReferenceOfAShorterGridServesEveryPoint) {
  for (const char* problem : {"wave", "quadrants"}) {
    for (const auto& [nx, ny] : {std::pair{289, 3}, {290, 3}, {3, 1000}, {431, 563}}) {
      const Outcome outcome =
          outcome_of(resolved(problem, nx, {{"ny", ny}, {"steps", 2}}), make_cpu<double>);
      EXPECT_LE(outcome.checks.at(1).error, 1e-14) << problem << " " << nx << "x" << ny;
    }
  }
}

/// Right but for one value, far into the field.
class FlawedSolver final : public Solver<float> {
 public:
  explicit FlawedSolver(const weno::Setup& setup) : right_(make_cpu<float>(setup, nullptr)) {}

  void reset() override { right_->reset(); }
  void run() override { right_->run(); }
  void read_field(int stage, std::size_t first, std::span<float> values) const override {
    constexpr std::size_t flaw = 3'456'789;
    right_->read_field(stage, first, values);
    if (flaw >= first && flaw - first < values.size()) values[flaw - first] += 1e-4F;
  }

 private:
  std::unique_ptr<Solver<float>> right_;
};

TEST(WenoCase, OneWrongValueFailsAGridTooLargeToRepeat) {
  const Params params = resolved("wave", 1031, {{"steps", 1}});
  const Outcome right = outcome_of(params, make_cpu<float>);
  EXPECT_TRUE(right.passed());
  EXPECT_EQ(right.checks.size(), 1U);
  EXPECT_LT(right.outputs.at("l1_error"), 1e-7);

  const Outcome wrong = outcome_of<float>(
      params, [](const weno::Setup& setup, CUstream_st*) -> std::unique_ptr<Solver<float>> {
        return std::make_unique<FlawedSolver>(setup);
      });
  EXPECT_FALSE(wrong.passed());
}

TEST(WenoTiling, FitsAndCoversAnyGridOnSmallAndLargeDevices) {
  for (const std::size_t shared_values : {2600, 9600, 19200}) {
    for (const int nx : {1, 2, 7, 206, 4099, 1'000'003}) {
      for (const int ny : {1, 3, 17, 4096}) {
        const Tiling tiling = choose_tiling({nx, ny}, 132, shared_values);
        const auto& [x, y] = tiling.axes;
        EXPECT_LE(tiling.shared_values(), shared_values);
        EXPECT_LE(x.points.value * y.points.value, kPointsPerThread * kTileThreads);
        EXPECT_GE(tiling.tiles_across * x.points.value, static_cast<unsigned>(nx));
        EXPECT_GE(tiling.tiles / tiling.tiles_across * y.points.value, static_cast<unsigned>(ny));
      }
    }
  }
}

TEST(WenoTiling, AThinGridReadsItsGhostsFromTheirSources) {
  const auto sources = [](const Tiling& tiling) {
    return std::vector(tiling.sources.begin(), tiling.sources.begin() + 8);
  };
  const Tiling tall = choose_tiling({2, 100'003, Boundary::periodic}, 132, 9600);
  EXPECT_EQ(tall.folded_axis, 0);
  EXPECT_EQ(sources(tall), (std::vector{1, 0, 1, 0, 1, 0, 1, 0}));

  const Tiling wide = choose_tiling({100'003, 2, Boundary::open}, 132, 9600);
  EXPECT_EQ(wide.folded_axis, 1);
  EXPECT_EQ(sources(wide), (std::vector{0, 0, 0, 0, 1, 1, 1, 1}));

  EXPECT_EQ(choose_tiling({2, 100'003, Boundary::wall}, 132, 9600).folded_axis, kNoAxis);
}

TEST(WenoTiling, PlacesEveryIndexOfATileExactly) {
  for (int length = 1; length < 600; ++length) {
    for (int index = 0; index < 8192; ++index) {
      const auto [column, row] = RowLength(length).place(index);
      ASSERT_TRUE(column == index % length && row == index / length) << index << " / " << length;
    }
  }
}

}  // namespace
}  // namespace kerf::weno
