#include "workloads/weno/problems.hpp"

#include <algorithm>
#include <cmath>
#include <kerf/params.hpp>
#include <numbers>

namespace kerf::weno {
namespace {

using std::numbers::pi;

State<double> conserved(double density, double u, double v, double pressure) {
  return {density, density * u, density * v,
          pressure / (kGamma - 1) + 0.5 * density * (u * u + v * v)};
}

double wave_density(double x, double y, double t) { return 1 + 0.2 * std::sin(pi * (x + y - t)); }
State<double> wave(double x, double y) { return conserved(wave_density(x, y, 0), 0.7, 0.3, 1); }

constexpr double kVortexSide = 16;

State<double> vortex(double x, double y) {
  const double swirl = 5 / (2 * pi) * std::exp((1 - x * x - y * y) / 2);
  const double temperature = 1 - swirl * swirl / 7;
  const double density = temperature * temperature * std::sqrt(temperature);
  return conserved(density, 1 - swirl * y, 1 + swirl * x, density * temperature);
}
double vortex_density(double x, double y, double t) {
  return vortex(std::remainder(x - t, kVortexSide), std::remainder(y - t, kVortexSide))[0];
}

State<double> sod(double x, double /*y*/) {
  return x < 0.5 ? conserved(1, 0, 0, 1) : conserved(0.125, 0, 0, 0.1);
}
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

State<double> quadrants(double x, double y) {
  const bool west = x < 0.5;
  if (y < 0.5) {
    return west ? conserved(0.138, 1.206, 1.206, 0.029) : conserved(0.5323, 0, 1.206, 0.3);
  }
  return west ? conserved(0.5323, 1.206, 0, 0.3) : conserved(1.5, 0, 0, 1.5);
}

constexpr std::array<Problem, 4> kProblems = {{
    {.name = "wave",
     .boundary = Boundary::periodic,
     .corner = 0,
     .side = 2,
     .duration = 0.5,
     .steps_per_point = 2,
     .fastest_wave = 2.03,
     .initial_state = wave,
     .exact_density = wave_density},
    {.name = "vortex",
     .boundary = Boundary::periodic,
     .corner = -kVortexSide / 2,
     .side = kVortexSide,
     .duration = 0.5,
     .steps_per_point = 0.5,
     .fastest_wave = 3,
     .initial_state = vortex,
     .exact_density = vortex_density},
    {.name = "sod",
     .boundary = Boundary::open,
     .corner = 0,
     .side = 1,
     .duration = 0.2,
     .steps_per_point = 1,
     .fastest_wave = 2.25,
     .planar = true,
     .initial_state = sod,
     .exact_density = sod_density},
    {.name = "quadrants",
     .boundary = Boundary::open,
     .corner = 0,
     .side = 1,
     .duration = 0.3,
     .steps_per_point = 4,
     .fastest_wave = 2.4,
     .initial_state = quadrants,
     .exact_density = nullptr},
}};

/// Dividing last keeps the middle of an odd grid exactly on a jump, the same along both axes.
double position(const Problem& problem, int index, int extent) {
  return problem.corner + problem.side * (index + 0.5) / extent;
}

template <class T, class StateAt>
HostField<T> field_of(const Grid& grid, StateAt state_at) {
  HostField<T> field(grid);
#pragma omp parallel for collapse(2) if (grid.points() > 16384)
  for (int j = 0; j < grid.ny; ++j) {
    for (int i = 0; i < grid.nx; ++i) {
      const State<double> state = state_at(i, j);
      for (int c = 0; c < kComponents; ++c) {
        field.data()[c * grid.points() + grid.offset(i, j)] = static_cast<T>(state[c]);
      }
    }
  }
  return field;
}

}  // namespace

Setup Problem::setup(int nx, int ny, std::int64_t steps, double t_end) const {
  return {{nx, ny, boundary}, side / nx, side / ny, t_end / static_cast<double>(steps), steps};
}

double Problem::longest_step(int nx, int ny) const {
  // Linear theory allows 1.4, but the nonlinear weights amplify noise from about 1.
  constexpr double courant_number = 0.75;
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
HostField<T> initial_field(const Problem& problem, const Setup& setup) {
  const Grid& grid = setup.grid;
  return field_of<T>(grid, [&](int i, int j) {
    return problem.initial_state(position(problem, i, grid.nx), position(problem, j, grid.ny));
  });
}

template <class T>
double l1_error(const Problem& problem, const Setup& setup, std::span<const T> field) {
  const Grid& grid = setup.grid;
  const double t = setup.dt * static_cast<double>(setup.steps);
  double sum = 0;
#pragma omp parallel for collapse(2) reduction(+ : sum) if (grid.points() > 16384)
  for (int j = 0; j < grid.ny; ++j) {
    for (int i = 0; i < grid.nx; ++i) {
      const double exact =
          problem.exact_density(position(problem, i, grid.nx), position(problem, j, grid.ny), t);
      sum += std::abs(field[grid.offset(i, j)] - exact);
    }
  }
  return sum / static_cast<double>(grid.points());
}

template <class T>
HostField<T> rough_field(const Grid& grid) {
  return field_of<T>(grid, [&](int i, int j) {
    // A hash of the offset, so that threads need no shared generator.
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    std::uint64_t bits = (grid.offset(i, j) + 1) * golden_ratio;
    bits = (bits ^ (bits >> 29)) * golden_ratio;
    const auto noise = [&](int part) {
      return static_cast<std::uint16_t>(bits >> (16 * part)) / 32768.0 - 1;
    };
    return conserved(1 + 0.2 * noise(0), 0.4 * noise(1), 0.4 * noise(2), 1 + 0.2 * noise(3));
  });
}

template HostField<float> initial_field(const Problem&, const Setup&);
template HostField<double> initial_field(const Problem&, const Setup&);
template double l1_error(const Problem&, const Setup&, std::span<const float>);
template double l1_error(const Problem&, const Setup&, std::span<const double>);
template HostField<float> rough_field(const Grid&);
template HostField<double> rough_field(const Grid&);

}  // namespace kerf::weno
