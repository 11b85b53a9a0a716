#include "workloads/dda/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace kerf::dda {
namespace {

constexpr std::size_t max_compared_cells = 1 << 19;
constexpr int summed_elements = 12;
/// A product's tolerance, in units of its precision's epsilon.
constexpr double product_roundings = 64;

Check relative_error(std::span<const double> actual, std::span<const double> expected,
                     double epsilon, const std::string& against) {
  double largest = 0;
  for (const double value : expected) largest = std::max(largest, std::abs(value));
  return {max_error(actual, expected) / largest, product_roundings * epsilon,
          "largest error over largest value, against " + against};
}

/// Element `i` of A times `noise_field`, summed with no FFT.
Complex<double> direct_sum(const Particle& particle, std::size_t i) {
  const Box& box = particle.box;
  const Index3 cell = box.cell(i % box.size());
  // Sums of sums keep the rounding of millions of terms below that of an FFT.
  constexpr std::size_t chunk = 1024;
  Vector sums(divide_up(box.size(), chunk));
#pragma omp parallel for schedule(dynamic, 8) if (sums.size() > 8)
  for (std::size_t part = 0; part < sums.size(); ++part) {
    Complex<double> sum{};
    for (std::size_t j = part * chunk; j < std::min(box.size(), (part + 1) * chunk); ++j) {
      const Index3 from = box.cell(j);
      if (!particle.occupied(from)) continue;
      Complex<double> v[] = {noise(j), noise(box.size() + j), noise(2 * box.size() + j)};
      multiply(interaction(particle, {cell[0] - from[0], cell[1] - from[1], cell[2] - from[2]}),
               v[0], v[1], v[2]);
      sum = sum + v[i / box.size()];
    }
    sums[part] = sum;
  }
  for (std::size_t gap = 1; gap < sums.size(); gap *= 2) {
    for (std::size_t part = 0; part + gap < sums.size(); part += 2 * gap) {
      sums[part] = sums[part] + sums[part + gap];
    }
  }
  return sums.front();
}

/// |E - A x| / |E|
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

/// Places spread through a result of `count` elements `stride` apart, each in an occupied cell.
std::vector<std::size_t> sample_of(const Particle& particle, std::size_t count,
                                   std::size_t stride) {
  const Box& box = particle.box;
  std::vector<std::size_t> sample;
  for (int i = 0; i < summed_elements; ++i) {
    std::size_t place = (count - 1) * i / (summed_elements - 1);
    while (!particle.occupied(box.cell(place * stride % box.size()))) place = (place + 1) % count;
    sample.push_back(place);
  }
  return sample;
}

/// The elements of a result, `stride` apart, that were left unwritten or lie in an empty cell and
/// are not zero.
std::size_t count_impossible(const Particle& particle, const Vector& result, std::size_t stride) {
  const Box& box = particle.box;
  std::size_t count = 0;
  for (std::size_t place = 0; place < result.size(); ++place) {
    const double square = norm(result[place]);
    const bool occupied = particle.occupied(box.cell(place * stride % box.size()));
    if (occupied ? !std::isfinite(square) : square != 0) ++count;
  }
  return count;
}

void verify_product(Case& c, const Problem& problem, const Vector& result, double epsilon) {
  const Particle& particle = problem.particle;
  const std::size_t stride = result_stride(particle.box, false);
  const auto to_doubles = [](const Vector& vector) {
    const auto parts = parts_of(vector);
    return std::vector<double>(parts.begin(), parts.end());
  };
  if (stride == 1) {
    const auto& expected = c.reference([&] { return to_doubles(reference_product(problem)); });
    c.check(relative_error(parts_of(result), expected, epsilon, "cpu in fp64"));
  } else if (const std::size_t count = count_impossible(particle, result, stride); count > 0) {
    c.check({static_cast<double>(count), 0,
             fmt::format("elements that are not finite, or not zero in an empty cell, of {}",
                         result.size())});
  }

  // These share no transform with any variant, so they also check `cpu` in FP64.
  const std::vector<std::size_t> sample = sample_of(particle, result.size(), stride);
  const auto sampled = [&](const auto& value_at) {
    Vector values(sample.size());
    std::ranges::transform(sample, values.begin(), value_at);
    return to_doubles(values);
  };
  const auto sum_directly = [&] {
    return sampled([&](std::size_t place) { return direct_sum(particle, place * stride); });
  };
  c.check(relative_error(sampled([&](std::size_t place) { return result[place]; }),
                         c.reference(sum_directly, "direct sums"), epsilon,
                         fmt::format("direct sums in fp64 of {} elements", summed_elements)));
}

void verify_solution(Case& c, const Problem& problem, const Vector& result,
                     const Convergence& convergence, double epsilon) {
  const double residual = true_residual(problem.particle, result);
  const bool stopped_in_time = convergence.residual <= problem.tolerance;
  // Rounding lets the true residual drift from the recurrence's, on which the solver stops.
  const double drift = std::min(problem.tolerance, std::sqrt(epsilon));
  Check check{residual, problem.tolerance + drift, "true relative residual, by cpu in fp64"};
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
  return system->result(1);
}

std::size_t result_stride(const Box& box, bool solve) {
  if (solve || box.size() <= max_compared_cells) return 1;
  // A common factor with a side would leave whole planes out of the sample.
  std::size_t stride = box.size() / max_compared_cells + 2;
  while (std::gcd(stride, box.size()) != 1) ++stride;
  return stride;
}

void verify(Case& c, const Problem& problem, const Vector& result, const Convergence& convergence,
            double epsilon) {
  if (problem.solve) {
    verify_solution(c, problem, result, convergence, epsilon);
  } else {
    verify_product(c, problem, result, epsilon);
  }
  c.output("dipoles", static_cast<double>(problem.particle.dipoles));
  c.answer(parts_of(result));
}

}  // namespace kerf::dda
