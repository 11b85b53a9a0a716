#include "workloads/rk4/reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace kerf::rk4 {
namespace {

using Triple = std::array<double, 3>;
using Matrix = std::array<Triple, 3>;

constexpr std::size_t values_per_sample = 5;
constexpr std::int64_t sampled_steps_at_most = 1 << 23;
// Past this share of the state's size, errors no longer grow linearly and the bound means nothing.
// That holds for good: a twin that once strayed may settle on the other fixed point.
constexpr double largest_useful_bound = 0.01;

std::size_t sampled_index(std::size_t sample, std::size_t samples, std::size_t count) {
  return samples == 1 ? 0 : sample * (count - 1) / (samples - 1);
}

/// Of a carried state. Sizes and errors are given in the system's own units.
constexpr Triple unit{root_beta, root_beta, 1};

double size_of(const Triple& u, double rho) {
  return root_beta * (std::abs(u[0]) + std::abs(u[1])) + std::abs(u[2]) + std::abs(rho) + 1;
}

KERF_HOST_DEVICE Triple next(const Triple& u, double rho, const Weights<double>& dt) {
  const auto [x, y, z] = step<double>({u[0], u[1], u[2]}, rho, dt);
  return {x, y, z};
}

Triple carried_start(const Sweep& sweep, double rho) {
  const auto [x, y, z] = to_carried(sweep.start, rho);
  return {x, y, z};
}

/// a b', where ' transposes.
KERF_HOST_DEVICE Matrix times_transposed(const Matrix& a, const Matrix& b) {
  Matrix product;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      product[i][j] = a[i][0] * b[j][0] + a[i][1] * b[j][1] + a[i][2] * b[j][2];
    }
  }
  return product;
}

// Each step adds an error of the state's size, and the Jacobians of the later steps carry it on.
// `spread` sums the squares of those errors, from which Cauchy-Schwarz bounds their plain sum.
KERF_VECTOR_CLONES void follow_with_bound(const Sweep& sweep, double rho, std::int64_t steps,
                                          double* result) {
  const Weights<double> dt(sweep.dt);
  auto u = carried_start(sweep, rho);
  Matrix spread{};
  double largest = 0;
  double peak = 0;
  for (std::int64_t done = 0; done < steps; ++done) {
    const auto after = next(u, rho, dt);
    const double size = size_of(u, rho);
    const double nudge = 1e-8 * size;
    const double per_nudge = 1 / nudge;
    Matrix jacobian;
#pragma GCC unroll 3
    for (int j = 0; j < 3; ++j) {
      auto nearby = u;
      nearby[j] += nudge * (1 / unit[j]);
      nearby = next(nearby, rho, dt);
      for (int i = 0; i < 3; ++i) jacobian[i][j] = (nearby[i] - after[i]) * unit[i] * per_nudge;
      spread[j][j] += size * size;
    }
    spread = times_transposed(jacobian, times_transposed(jacobian, spread));
    largest = std::max({spread[0][0], spread[1][1], spread[2][2]});
    peak = std::max(peak, static_cast<double>(done + 1) * largest / (size * size));
    u = after;
  }
  const auto last = from_carried<double>({u[0], u[1], u[2]}, rho);
  result[0] = last.x;
  result[1] = last.y;
  result[2] = last.z;
  result[3] = std::sqrt(static_cast<double>(steps) * largest) + size_of(u, rho);
  result[4] = std::isfinite(result[3]) ? std::sqrt(peak) : result[3];
}

}  // namespace

std::vector<std::int64_t> checkpoints(std::int64_t steps) {
  std::vector<std::int64_t> counts{steps};
  for (const std::int64_t fewer : {100, 10, 1}) {
    if (fewer < steps) counts.push_back(fewer);
  }
  return counts;
}

std::vector<double> reference_states(const Sweep& sweep, std::int64_t steps) {
  const auto affordable = std::clamp<std::size_t>(sampled_steps_at_most / steps, 2, 1 << 14);
  const auto samples = std::min(sweep.count, affordable);
  std::vector<double> reference(values_per_sample * samples);
#pragma omp parallel for schedule(guided)
  for (std::size_t sample = 0; sample < samples; ++sample) {
    follow_with_bound(sweep, sweep.rho(sampled_index(sample, samples, sweep.count)), steps,
                      &reference[values_per_sample * sample]);
  }
  return reference;
}

template <class T>
std::optional<Check> judge(const Sweep& sweep, std::int64_t steps, std::span<const T> states,
                           std::span<const double> reference) {
  const auto samples = reference.size() / values_per_sample;
  std::optional<Check> worst;
  std::size_t judged = 0;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const auto i = sampled_index(sample, samples, sweep.count);
    const auto entry = reference.subspan(values_per_sample * sample, values_per_sample);
    const Triple expected{entry[0], entry[1], entry[2]};
    constexpr double epsilon = std::numeric_limits<T>::epsilon();
    if (!(epsilon * entry[4] < largest_useful_bound)) continue;
    const double tolerance = epsilon * entry[3];
    ++judged;
    const std::array actual{states[i], states[sweep.count + i], states[2 * sweep.count + i]};
    const double error = max_error(actual, expected);
    if (!worst || std::isnan(error) || error / tolerance > worst->error / worst->tolerance) {
      worst = Check{error, tolerance};
    }
  }
  if (worst) {
    worst->method = fmt::format(
        "absolute error of the trajectory nearest to its rounding bound, of {} out of {}, at step "
        "{}",
        judged, sweep.count, steps);
  }
  return worst;
}
template std::optional<Check> judge(const Sweep&, std::int64_t, std::span<const float>,
                                    std::span<const double>);
template std::optional<Check> judge(const Sweep&, std::int64_t, std::span<const double>,
                                    std::span<const double>);

bool blows_up(const Sweep& sweep, std::int64_t steps) {
  const Weights<double> dt(sweep.dt);
  for (const double rho : {sweep.rho(0), sweep.rho_max}) {
    auto u = carried_start(sweep, rho);
    // The true flow stays far inside this.
    const double limit = 100 * size_of(u, rho);
    for (std::int64_t done = 0; done < std::min<std::int64_t>(steps, 10'000); ++done) {
      u = next(u, rho, dt);
      if (!(size_of(u, rho) < limit)) return true;
    }
  }
  return false;
}

}  // namespace kerf::rk4
