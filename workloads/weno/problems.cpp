#include "workloads/weno/problems.hpp"

#include <algorithm>
#include <cmath>
#include <kerf/params.hpp>

namespace kerf::weno {
namespace {

double wave_density(double x, double y, double t) { return wave_at(x, y, t)[0]; }

double vortex_density(double x, double y, double t) { return vortex_at(x, y, t)[0]; }

double sod_density(double x, double /*y*/, double t) {
  // The exact solution of this Riemann problem: a rarefaction, a contact and a shock.
  constexpr double tail_speed = -0.07027281256118327;
  constexpr double contact_speed = 0.9274526200489499;
  constexpr double shock_speed = 1.7521557320301782;
  const double sound = std::sqrt(kGamma);
  const double speed = (x - 0.5) / t;
  if (speed < -sound) return 1;
  if (speed < tail_speed) {
    return std::pow((2 - (kGamma - 1) * speed / sound) / (kGamma + 1), 2 / (kGamma - 1));
  }
  if (speed < contact_speed) return 0.4263194281784952;
  return speed < shock_speed ? 0.2655737117053071 : 0.125;
}

constexpr std::array<Problem, 4> kProblems = {{
    {.name = "wave",
     .flow = Flow::wave,
     .boundary = Boundary::periodic,
     .side = kWaveSide,
     .duration = 0.5,
     .steps_per_point = 2,
     .fastest_wave = 2.03,
     .exact_density = wave_density},
    {.name = "vortex",
     .flow = Flow::vortex,
     .boundary = Boundary::periodic,
     .side = kVortexSide,
     .duration = 0.5,
     .steps_per_point = 0.5,
     .fastest_wave = 3,
     .exact_density = vortex_density},
    {.name = "sod",
     .flow = Flow::sod,
     .boundary = Boundary::open,
     .side = 1,
     .duration = 0.2,
     .steps_per_point = 1,
     .fastest_wave = 2.25,
     .exact_density = sod_density},
    {.name = "quadrants",
     .flow = Flow::quadrants,
     .boundary = Boundary::open,
     .side = 1,
     .duration = 0.3,
     .steps_per_point = 4,
     .fastest_wave = 2.4,
     .exact_density = nullptr},
}};

}  // namespace

Setup Problem::setup(int nx, int ny, std::int64_t steps, double t_end) const {
  return {
      {nx, ny, boundary}, side / nx, side / ny, t_end / static_cast<double>(steps), steps, flow};
}

double Problem::longest_step(int nx, int ny) const {
  // Linear theory allows 1.4, but the nonlinear weights amplify noise from about 1.
  constexpr double courant_number = 0.75;
  const bool planar = flow == Flow::sod;
  return courant_number * side / (fastest_wave * (planar ? std::max(nx, ny) : nx + ny));
}

std::vector<std::string> problem_names() {
  std::vector<std::string> names;
  names.reserve(kProblems.size());
  for (const Problem& problem : kProblems) names.emplace_back(problem.name);
  return names;
}

const Problem& find_problem(std::string_view name) {
  const auto* found = std::ranges::find(kProblems, name, &Problem::name);
  if (found == kProblems.end()) throw ParamError("problem", "no problem has this name");
  return *found;
}

template <class T>
double l1_error(const Problem& problem, const Setup& setup, std::span<const T> density,
                std::size_t first) {
  const Grid& grid = setup.grid;
  const double t = setup.dt * static_cast<double>(setup.steps);
  double sum = 0;
#pragma omp parallel for reduction(+ : sum) if (density.size() > kFewValues)
  for (std::size_t k = 0; k < density.size(); ++k) {
    const auto [i, j] = grid.indices(first + k);
    sum +=
        std::abs(density[k] - problem.exact_density(position(i, grid.nx), position(j, grid.ny), t));
  }
  return sum / static_cast<double>(grid.points());
}

template double l1_error(const Problem&, const Setup&, std::span<const float>, std::size_t);
template double l1_error(const Problem&, const Setup&, std::span<const double>, std::size_t);

}  // namespace kerf::weno
