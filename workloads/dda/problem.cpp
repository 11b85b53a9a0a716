#include "workloads/dda/problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

namespace kerf::dda {
namespace {

using std::numbers::pi;

// These keep every offset within one transform in 32 bits.
constexpr double max_side = 1 << 28;
constexpr double max_cells = 1 << 30;

int side_from(const Params& params, const std::string& aspect) {
  const auto grid = static_cast<double>(params.integer("grid"));
  if (params.text("shape") == "sphere" && params.real(aspect) != 1) {
    throw ParamError(aspect, "a sphere's aspect is 1: set shape to \"box\", or leave this out");
  }
  const double side = std::round(params.real(aspect) * grid);
  if (side < 1 || side > max_side) {
    throw ParamError(aspect, fmt::format("gives a side of {} cells: with grid {}, use {} to {}",
                                         side, grid, 1 / grid, max_side / grid));
  }
  return static_cast<int>(side);
}

Index3 sides_from(const Params& params) {
  const Index3 sides{static_cast<int>(params.integer("grid")), side_from(params, "aspect_y"),
                     side_from(params, "aspect_z")};
  if (static_cast<double>(sides[0]) * sides[1] * sides[2] > max_cells) {
    throw ParamError("grid", fmt::format("{} x {} x {} cells are too many: use at most 1024^3",
                                         sides[0], sides[1], sides[2]));
  }
  return sides;
}

/// `values`, one for each axis, in the order that suits the FFT passes. Rows along x should be long
/// enough for wide accesses, and short enough for fast memory. Of the other axes the longer one may
/// need extra passes, which cost least along z, where the data is smallest.
template <class Values>
Values in_storage_order(const Index3& sides, const Values& values) {
  constexpr int shortest_row = 16;
  constexpr int longest_row = 512;
  Index3 order{0, 1, 2};
  std::ranges::stable_sort(order, [&](int a, int b) { return sides[a] > sides[b]; });
  int x = 0;
  while (x < 2 && sides[order[x]] > longest_row && sides[order[x + 1]] >= shortest_row) ++x;
  return {values[order[x]], values[order[x == 2 ? 1 : 2]], values[order[x == 0 ? 1 : 0]]};
}

Real3 direction_from(const Params& params) {
  const Real3 a{params.real("direction_x"), params.real("direction_y"), params.real("direction_z")};
  const double length = std::hypot(a[0], a[1], a[2]);
  if (length == 0) throw ParamError("direction_z", "the direction is zero: set one of its parts");
  return {a[0] / length, a[1] / length, a[2] / length};
}

Real3 polarization_from(const Params& params, const Real3& a) {
  const double sine = std::hypot(a[0], a[1]);
  const double x = sine > 0 ? a[0] / sine : 1;
  const double y = sine > 0 ? a[1] / sine : 0;
  if (params.text("polarization") == "y") return {-y, x, 0};
  return {x * a[2], y * a[2], -sine};
}

/// Clausius-Mossotti, or the lattice dispersion relation of Draine and Goodman.
Complex<double> polarizability_from(const Params& params, const Particle& particle) {
  using Z = Complex<double>;
  const Z m{params.real("m_re"), params.real("m_im")};
  const Z permittivity = m * m;
  const double d = particle.spacing;
  const Z per_volume = (3 / (4 * pi)) * ((permittivity - Z{1, 0}) / (permittivity + Z{2, 0}));
  if (params.text("polarizability") == "cm") return (d * d * d) * per_volume;

  constexpr double b1 = 1.8915316529870797;
  constexpr double b2 = -0.16484691508771947;
  constexpr double b3 = 1.7700004019321372;
  double s = 0;
  for (int axis = 0; axis < 3; ++axis) {
    s += std::pow(particle.direction[axis] * particle.polarization[axis], 2);
  }
  const Z correction = (d * d) * (Z{b1, 2 * d / 3} + (b2 + b3 * s) * permittivity);
  return (d * d * d) * (per_volume / (Z{1, 0} - correction * per_volume));
}

std::size_t count_dipoles(const Particle& particle) {
  if (!particle.sphere) return particle.box.size();
  const int n = particle.box.sides[0];
  std::size_t count = 0;
  for (int y = 0; y < n; ++y) {
    for (int x = 0; x < n; ++x) count += std::max(0, n - 2 * particle.margin(x, y));
  }
  return count;
}

void resolve(Params& params) {
  (void)sides_from(params);
  (void)direction_from(params);
  // The method needs about 12 cells to a wavelength, and on coarser grids a solve may not converge.
  const double finest = static_cast<double>(params.integer("grid")) / 2;
  if (!params.has("size")) params.set("size", std::min(8.0, finest));
}

}  // namespace

int Particle::margin(int x, int y) const {
  int empty = 0;
  for (int occupied_from = (box.sides[2] + 1) / 2; empty < occupied_from;) {
    const int middle = (empty + occupied_from) / 2;
    if (occupied({x, y, middle})) {
      occupied_from = middle;
    } else {
      empty = middle + 1;
    }
  }
  return empty;
}

void declare_params(Workload& workload) {
  const auto direction = [](const char* axis) {
    return ParamInfo{fmt::format("{} part of the incident wave's direction", axis), -1e6, 1e6};
  };
  workload
      .text("mode", {"solve"},
            {.summary = "one product, or a whole solve", .choices = {"matvec", "solve"}})
      .text("shape", {"sphere"}, {.summary = "the particle", .choices = {"sphere", "box"}})
      .integer("grid", {32}, {"cells along x", 1, max_side})
      .real("aspect_y", {1}, {"a box's extent along y, over that along x", 0, max_side})
      .real("aspect_z", {1}, {"a box's extent along z, over that along x", 0, max_side})
      .real("size", {},
            {"extent along x, where the wavelength is 2 pi; 8, or grid / 2 if less", 1e-6, 1e9})
      .real("m_re", {1.2}, {"refractive index, real part", 1e-3, 1e3})
      .real("m_im", {0}, {"refractive index, imaginary part", 0, 1e3})
      .text("polarizability", {"ldr"},
            {.summary = "lattice dispersion relation, or Clausius-Mossotti",
             .choices = {"ldr", "cm"}})
      .real("direction_x", {0}, direction("x"))
      .real("direction_y", {0}, direction("y"))
      .real("direction_z", {1}, direction("z"))
      .text("polarization", {"y"},
            {.summary = "of the incident wave, as ADDA names them", .choices = {"y", "x"}})
      .real("tolerance", {1e-5}, {"the relative residual at which a solve stops", 1e-14, 0.5})
      .integer("max_iterations", {1000}, {"a solve that needs more fails its check", 1, 1e6})
      .resolve(resolve);
}

Box box_from(const Params& params) {
  const Index3 sides = sides_from(params);
  return {in_storage_order(sides, sides)};
}

Problem problem_from(const Params& params) {
  const Index3 sides = sides_from(params);
  const Real3 direction = direction_from(params);
  Particle particle{.box = box_from(params),
                    .sphere = params.text("shape") == "sphere",
                    .direction = in_storage_order(sides, direction),
                    .polarization = in_storage_order(sides, polarization_from(params, direction))};
  particle.dipoles = count_dipoles(particle);
  // The spacing gives the dipoles the particle's true volume.
  const double filled =
      particle.sphere ? pi / 6 : params.real("aspect_y") * params.real("aspect_z");
  particle.spacing =
      params.real("size") * std::cbrt(filled / static_cast<double>(particle.dipoles));
  particle.polarizability = polarizability_from(params, particle);
  return {particle, params.text("mode") == "solve", params.real("tolerance"),
          static_cast<int>(params.integer("max_iterations"))};
}

Efficiencies efficiencies(const Particle& particle, std::span<const Complex<double>> solution) {
  const Complex<double> alpha = particle.polarizability;
  double extinction = 0;
  double intensity = 0;
#pragma omp parallel for reduction(+ : extinction, intensity)
  for (std::size_t i = 0; i < solution.size(); ++i) {
    extinction += (conj(incident_field(particle, i)) * (alpha * solution[i])).im;
    intensity += norm(solution[i]);
  }
  const double radius =
      particle.spacing * std::cbrt(3 * static_cast<double>(particle.dipoles) / (4 * pi));
  const double scale = 4 / (radius * radius);
  return {scale * extinction, scale * (alpha.im - 2 * norm(alpha) / 3) * intensity};
}

}  // namespace kerf::dda
