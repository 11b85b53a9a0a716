#include <omp.h>

#include <algorithm>
#include <numbers>

#include "tests/dda/support.hpp"
#include "workloads/dda/butterfly.hpp"
#include "workloads/dda/cost.hpp"
#include "workloads/dda/pass_plan.hpp"
#include "workloads/dda/verify.hpp"

namespace kerf::dda::test {
namespace {

INSTANTIATE_TEST_SUITE_P(Cpu, Dda, testing::Values("cpu"),
                         [](const auto& test) { return test.param; });

template <int R>
void expect_dft_by_definition() {
  const auto input = [](int j) { return Complex<double>{std::sin(j + 1.0), 1.0 / (j + 1)}; };
  Complex<double> v[R];
  for (int j = 0; j < R; ++j) v[j] = input(j);
  dft<Direction::forward>(v);
  for (int k = 0; k < R; ++k) {
    Complex<double> sum{};
    for (int j = 0; j < R; ++j)
      sum = sum + input(j) * phase(-2 * std::numbers::pi * (j * k % R) / R);
    EXPECT_LT(std::sqrt(norm(v[k] - sum)), 5e-15) << "output " << k << " of radix " << R;
  }
}

TEST(DdaButterfly, EveryRadixIsTheDiscreteFourierTransform) {
  for (const int radix : GpuRadices::values) {
    GpuRadices::dispatch(radix, [](auto r) { expect_dft_by_definition<decltype(r)::value>(); });
  }
}

TEST(DdaPlan, AnAxisHoldsEveryOffsetWithLittleToSpare) {
  for (int cells = 1; cells < 1500; ++cells) {
    for (const int innermost : {1, fused_radix}) {
      const int length = plan_axis(cells, GpuRadices::values, innermost).length;
      EXPECT_GE(length, 2 * cells - 1);
      EXPECT_LE(length, 2.3 * cells + 8);
    }
  }
}

TEST(DdaPlan, TilesFitInTheSharedMemoryOfEveryCard) {
  for (const std::size_t shared_bytes : {48 << 10, 64 << 10, 113 << 10}) {
    for (const std::size_t value_bytes : {8, 16}) {
      for (int n = 1; n <= 1 << 15; n += 1 + n / 7) {
        const PassPlan plan = plan_passes({{n, n, 1}}, {value_bytes, shared_bytes});
        EXPECT_LE(plan.fused.shape.shared_bytes, shared_bytes) << n;
        for (const PassPlan::Leg& leg : plan.legs) {
          for (const StridedPass& pass : leg.passes) {
            EXPECT_LE(pass.shape.shared_bytes, shared_bytes) << n;
          }
        }
      }
    }
  }
}

TEST(DdaParams, WhatCannotRunIsRefusedUnderTheNameAtFault) {
  const auto name_at_fault = [](const Settings& settings) -> std::string {
    try {
      (void)params_of(settings);
      return "none";
    } catch (const ParamError& error) {
      return error.name();
    }
  };
  EXPECT_EQ(name_at_fault({{"aspect_y", 2.0}}), "aspect_y");
  EXPECT_EQ(name_at_fault({{"shape", "box"}, {"aspect_z", 0.01}}), "aspect_z");
  EXPECT_EQ(name_at_fault({{"grid", 1025}}), "grid");
  EXPECT_EQ(name_at_fault({{"direction_z", 0.0}}), "direction_z");
  EXPECT_EQ(name_at_fault({{"grid", 1024}}), "none");
}

TEST(DdaParams, ACoarseGridGetsASmallerParticle) {
  EXPECT_EQ(params_of({{"grid", 6}}).real("size"), 3);
  EXPECT_EQ(params_of({{"grid", 128}}).real("size"), 8);
  EXPECT_EQ(params_of({{"grid", 6}, {"size", 5.0}}).real("size"), 5);
}

TEST(DdaCost, ACubeMovesEightyFourValuesForEachCell) {
  const Problem problem = problem_from(params_of({{"grid", 128}, {"mode", "matvec"}}));
  const double cells = 128 * 128 * 128;
  EXPECT_EQ(nominal_work(problem, 0, sizeof(double)).bytes, 84 * 16 * cells);
  EXPECT_EQ(nominal_work(problem, 0, sizeof(double)).flops, (420 * 8 + 528) * cells);
}

TEST(DdaCost, TunedNeedsThirtyValuesForEachCellOfAProduct) {
  const Params params = params_of({{"grid", 256}, {"mode", "matvec"}});
  const double values = variant_named("tuned").info.footprint(params, 8).device_bytes / 16;
  EXPECT_NEAR(values / (256 * 256 * 256), 3 + 3 + 6 + 12 + 6, 0.2);
}

TEST(DdaCheck, ALargeProductIsCheckedOnASampleThatOneWrongValueFails) {
  const Settings settings{{"grid", 81}, {"mode", "matvec"}};
  const Problem problem = problem_from(params_of(settings));
  const std::size_t stride = result_stride(problem.particle.box, false);
  ASSERT_GT(stride, 1);
  const auto system = host_system(problem, cpu_product<double>(problem.particle));
  system->run();
  const auto passes_after = [&](const auto& damage) {
    Vector result = system->result(stride);
    damage(result);
    return outcome_of(settings, [&](Case& c) { verify(c, problem, result, {}, 0x1p-52); }).passed();
  };
  const auto first_dipole = [](Vector& result) {
    return std::ranges::find_if(result, [](auto value) { return value.re != 0; });
  };
  EXPECT_TRUE(passes_after([](Vector& /*result*/) {}));
  EXPECT_FALSE(passes_after([&](Vector& result) { first_dipole(result)->re += 1e-12; }));
  // No direct sum covers these: an element that was never written, and an empty corner.
  EXPECT_FALSE(passes_after([&](Vector& result) { first_dipole(result)[1].re = NAN; }));
  EXPECT_FALSE(passes_after([](Vector& result) { result.front().im = 1e-12; }));
}

TEST(DdaCheck, ASolveMayMissItsToleranceOnlyByRounding) {
  const auto passes = [](double tolerance, double residual) {
    const Settings settings{{"grid", 8}, {"tolerance", tolerance}};
    const Problem problem = problem_from(params_of(settings));
    Problem tight = problem;
    tight.tolerance = 1e-12;
    const auto system = host_system(tight, cpu_product<double>(problem.particle));
    const Convergence claimed = system->run();
    Vector result = system->result(1);
    for (auto& value : result) value = (1 - residual) * value;
    return outcome_of(settings, [&](Case& c) { verify(c, problem, result, claimed, 0x1p-52); })
        .passed();
  };
  EXPECT_TRUE(passes(1e-5, 0.9e-5));
  EXPECT_FALSE(passes(1e-5, 1.1e-5));
  EXPECT_FALSE(passes(0.5, 0.99));
}

TEST(DdaCpu, ASolveDoesNotDependOnTheNumberOfThreads) {
  const Problem problem = problem_from(params_of({{"grid", 24}, {"max_iterations", 3}}));
  const auto solve_with = [&](int threads) {
    const int before = omp_get_max_threads();
    omp_set_num_threads(threads);
    const auto system = host_system(problem, cpu_product<float>(problem.particle));
    system->run();
    omp_set_num_threads(before);
    return system->result(1);
  };
  EXPECT_EQ(max_error(parts_of(solve_with(1)), parts_of(solve_with(3))), 0);
}

}  // namespace
}  // namespace kerf::dda::test
