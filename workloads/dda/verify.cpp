#include "workloads/dda/verify.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace kerf::dda {
namespace {

constexpr std::size_t max_compared_cells = std::size_t{128} * 128 * 128;
constexpr int sampled_cells = 8;
/// A product's tolerance, in units of its precision's epsilon.
constexpr double product_roundings = 64;
/// Rounding lets the true residual drift from the recurrence's, on which the solver stops.
constexpr double residual_drift = 2;

Check relative_error(std::span<const double> actual, std::span<const double> expected,
                     double epsilon, const std::string& against) {
  double largest = 0;
  for (const double value : expected) largest = std::max(largest, std::abs(value));
  return {max_error(actual, expected) / largest, product_roundings * epsilon,
          "largest error over largest value, against " + against};
}

/// Occupied cells spread through the box, the first and the last among them.
std::vector<std::size_t> sample_of(const Particle& particle) {
  const std::size_t size = particle.box.size();
  std::vector<std::size_t> sample;
  for (int i = 0; i < sampled_cells; ++i) {
    std::size_t index = (size - 1) * i / (sampled_cells - 1);
    const bool rising = 2 * i < sampled_cells;
    while (!particle.occupied(particle.box.cell(index))) index = rising ? index + 1 : index - 1;
    sample.push_back(index);
  }
  return sample;
}

void verify_product(Case& c, const Problem& problem, const Vector& result, double epsilon) {
  const Particle& particle = problem.particle;
  const auto to_doubles = [](const Vector& vector) {
    const auto parts = parts_of(vector);
    return std::vector<double>(parts.begin(), parts.end());
  };
  if (checks_with_cpu_product(particle.box, false)) {
    const auto& expected = c.reference([&] { return to_doubles(reference_product(problem)); });
    c.check(relative_error(parts_of(result), expected, epsilon, "cpu in fp64"));
  }

  // These share no transform with any variant, so they also check `cpu` in FP64.
  const std::vector<std::size_t> sample = sample_of(particle);
  const auto sum_directly = [&] {
    Vector sums;
    for (const std::size_t index : sample) {
      for (const auto sum : direct_sum(particle, particle.box.cell(index))) sums.push_back(sum);
    }
    return to_doubles(sums);
  };
  Vector sampled;
  for (const std::size_t index : sample) {
    for (int k = 0; k < 3; ++k) sampled.push_back(result[k * particle.box.size() + index]);
  }
  c.check(relative_error(parts_of(sampled), c.reference(sum_directly, "direct sums"), epsilon,
                         fmt::format("direct sums in fp64 at {} cells", sampled_cells)));
}

void verify_solution(Case& c, const Problem& problem, const Vector& result,
                     const Convergence& convergence) {
  const double residual = true_residual(problem.particle, result);
  const bool stopped_in_time = convergence.residual <= problem.tolerance;
  Check check{residual, residual_drift * problem.tolerance,
              "true relative residual, by cpu in fp64"};
  if (!stopped_in_time) {
    check = {convergence.residual, problem.tolerance,
             fmt::format("relative residual: not converged after {} iterations",
                         convergence.iterations)};
  }
  c.check(check);

  const Efficiencies q = efficiencies(problem.particle, result);
  c.output("q_ext", q.extinction);
  c.output("q_abs", q.absorption);
  c.output("iterations", convergence.iterations);
  c.output("converged", check.error <= check.tolerance ? 1 : 0);
  c.output("residual", residual);
}

}  // namespace

Vector reference_product(const Problem& problem) {
  const auto system = host_system(problem, cpu_product<double>(problem.particle));
  system->run();
  return system->result();
}

std::array<Complex<double>, 3> direct_sum(const Particle& particle, Index3 cell) {
  const Box& box = particle.box;
  // Sums of sums keep the rounding of millions of terms below that of an FFT.
  constexpr std::size_t chunk = 1024;
  std::vector<std::array<Complex<double>, 3>> sums((box.size() + chunk - 1) / chunk);
#pragma omp parallel for schedule(dynamic) if (sums.size() > 8)
  for (std::size_t part = 0; part < sums.size(); ++part) {
    for (std::size_t i = part * chunk; i < std::min(box.size(), (part + 1) * chunk); ++i) {
      const Index3 from = box.cell(i);
      if (!particle.occupied(from)) continue;
      std::array<Complex<double>, 3> v{};
      for (int k = 0; k < 3; ++k) v[k] = noise_field(particle, k * box.size() + i);
      multiply(interaction(particle, {cell[0] - from[0], cell[1] - from[1], cell[2] - from[2]}),
               v[0], v[1], v[2]);
      for (int k = 0; k < 3; ++k) sums[part][k] = sums[part][k] + v[k];
    }
  }
  for (std::size_t gap = 1; gap < sums.size(); gap *= 2) {
    for (std::size_t part = 0; part + gap < sums.size(); part += 2 * gap) {
      for (int k = 0; k < 3; ++k) sums[part][k] = sums[part][k] + sums[part + gap][k];
    }
  }
  return sums.front();
}

double true_residual(const Particle& particle, const Vector& solution) {
  Vector product(solution.size());
  cpu_product<double>(particle)->apply(solution.data(), product.data());
  double squares = 0;
#pragma omp parallel for reduction(+ : squares)
  for (std::size_t i = 0; i < product.size(); ++i) {
    squares += norm(incident_field(particle, i) - product[i]);
  }
  return std::sqrt(squares / static_cast<double>(particle.dipoles));
}

bool checks_with_cpu_product(const Box& box, bool solve) {
  return solve || box.size() <= max_compared_cells;
}

void verify(Case& c, const Problem& problem, const Vector& result, const Convergence& convergence,
            double epsilon) {
  if (problem.solve) {
    verify_solution(c, problem, result, convergence);
  } else {
    verify_product(c, problem, result, epsilon);
  }
  c.output("dipoles", static_cast<double>(problem.particle.dipoles));
  c.answer(parts_of(result));
}

}  // namespace kerf::dda
