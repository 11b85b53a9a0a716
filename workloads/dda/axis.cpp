#include "workloads/dda/axis.hpp"

#include <algorithm>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <optional>

#include "workloads/dda/butterfly.hpp"

namespace kerf::dda {
namespace {

/// The numbers from `least` up to its double that have no prime factor above 7, rising.
std::vector<int> smooth_numbers(std::int64_t least) {
  std::vector<int> numbers;
  for (std::int64_t a = 1; a < 2 * least; a *= 7) {
    for (std::int64_t b = a; b < 2 * least; b *= 5) {
      for (std::int64_t c = b; c < 2 * least; c *= 3) {
        std::int64_t number = c;
        while (number < least) number *= 2;
        numbers.push_back(static_cast<int>(number));
      }
    }
  }
  std::ranges::sort(numbers);
  return numbers;
}

/// `length` as the fewest of `radices`, and of those the most even; the largest comes last.
std::optional<std::vector<int>> factor(int length, std::span<const int> radices) {
  if (length == 1) return std::vector<int>{};
  const auto cost = [](const std::vector<int>& factors) {
    return std::pair(factors.size(), std::accumulate(factors.begin(), factors.end(), 0));
  };
  std::optional<std::vector<int>> best;
  for (std::size_t i = 0; i < radices.size(); ++i) {
    if (length % radices[i] != 0) continue;
    auto factors = factor(length / radices[i], radices.subspan(i));
    if (!factors) continue;
    factors->push_back(radices[i]);
    if (!best || cost(*factors) < cost(*best)) best = std::move(factors);
  }
  return best;
}

}  // namespace

unsigned Axis::position_of(int frequency) const {
  unsigned position = 0;
  for (const Stage& stage : stages) {
    position += frequency % stage.radix * stage.stride;
    frequency /= stage.radix;
  }
  return position;
}

template <class T>
std::vector<Complex<T>> Axis::twiddle_table() const {
  std::vector<Complex<T>> table;
  for (const Stage& stage : stages) {
    const double angle = -2 * std::numbers::pi / (stage.radix * stage.stride);
    for (int row = 0; row < stored_powers(stage.radix); ++row) {
      for (unsigned j = 0; j < stage.stride; ++j) {
        table.push_back(phase(angle * (j << row)).as<T>());
      }
    }
  }
  return table;
}

template std::vector<Complex<float>> Axis::twiddle_table() const;
template std::vector<Complex<double>> Axis::twiddle_table() const;

Box padded_box(const Axes& axes) { return {{axes[0].length, axes[1].length, axes[2].length}}; }

Axis plan_axis(int cells, std::span<const int> radices, int innermost) {
  // A stage costs about as much as lengthening the axis by this share.
  constexpr double stage_cost = 0.08;
  const int least = innermost == 1 ? 2 * cells - 1 : std::max(2, (2 * cells - 2) / innermost + 1);
  std::vector<int> best;
  double best_cost = std::numeric_limits<double>::infinity();
  Axis axis;
  for (const int length : smooth_numbers(least)) {
    if (length > best_cost) break;
    const std::vector<int> factors = factor(length, radices).value();
    const double cost = length * (1 + stage_cost * static_cast<double>(factors.size()));
    if (cost >= best_cost) continue;
    best_cost = cost;
    best.assign(factors.rbegin(), factors.rend());
    axis.length = length * innermost;
  }
  if (innermost > 1) best.push_back(innermost);

  unsigned stride = axis.length;
  unsigned twiddles = 0;
  for (const int radix : best) {
    stride /= radix;
    axis.stages.push_back({radix, stride, twiddles});
    twiddles += stored_powers(radix) * stride;
  }
  return axis;
}

Axes cpu_axes(const Box& box) {
  Axes axes;
  for (int i = 0; i < 3; ++i) axes[i] = plan_axis(box.sides[i], CpuRadices::values);
  return axes;
}

Box doubled_box(const Box& box) {
  Box doubled{};
  for (int i = 0; i < 3; ++i) doubled.sides[i] = 2 * smooth_numbers(box.sides[i]).front();
  return doubled;
}

std::optional<unsigned> mirror_row(const Axes& axes, std::size_t octant_row, bool mirrored_y,
                                   bool mirrored_z) {
  const auto position = [](const Axis& axis, int f, bool mirrored) -> std::optional<unsigned> {
    if (!mirrored) return axis.position_of(f);
    if (f == 0 || 2 * f == axis.length) return std::nullopt;
    return axis.position_of(axis.length - f);
  };
  const std::size_t half = axes[1].length / 2 + 1;
  const auto y = position(axes[1], static_cast<int>(octant_row % half), mirrored_y);
  const auto z = position(axes[2], static_cast<int>(octant_row / half), mirrored_z);
  if (!y || !z) return std::nullopt;
  return *z * axes[1].length + *y;
}

}  // namespace kerf::dda
