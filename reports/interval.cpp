#include "reports/interval.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>
#include <span>

#include "reports/statistics.hpp"

namespace kerf {
namespace {

/// A process this many standard deviations slower than its side's median is a stray.
constexpr double kStrayDeviations = 8;

using Logs = std::span<const double>;

double square(double value) { return value * value; }

std::vector<double> sorted_logs(std::vector<double> times) {
  for (double& time : times) time = std::log(time);
  std::ranges::sort(times);
  return times;
}

std::vector<double> sorted_logs(const Timing& timing) {
  return sorted_logs(timing.process_medians.empty() ? std::vector{timing.median}
                                                    : timing.process_medians);
}

double mean(Logs logs) { return std::accumulate(logs.begin(), logs.end(), 0.0) / logs.size(); }

double sum_of_squares(Logs logs) {
  const double centre = mean(logs);
  double sum = 0;
  for (const double value : logs) sum += square(value - centre);
  return sum;
}

/// All but the slowest fifth, which alone can be strays.
Logs core(Logs sorted) { return sorted.first(sorted.size() - sorted.size() / kEnoughProcesses); }

/// A slow process that matches the other side is no stray: it shows that the case has two speeds,
/// and without it equal code would look different.
int count_strays(const std::vector<double>& own, const std::vector<double>& other) {
  if (own.size() < kEnoughProcesses) return 0;
  const double variance = (sum_of_squares(core(own)) + sum_of_squares(core(other))) /
                          static_cast<double>(core(own).size() + core(other).size() - 2);
  const double reach = kStrayDeviations * std::max(std::sqrt(variance), kLeastDrift);
  const double own_centre = median(own);
  const double other_centre = median(other);
  std::size_t kept = own.size();
  while (kept > core(own).size() && own[kept - 1] - own_centre > reach &&
         std::abs(own[kept - 1] - other_centre) > reach / 2) {
    --kept;
  }
  return static_cast<int>(own.size() - kept);
}

LogTime log_time(const std::vector<double>& own, const std::vector<double>& other) {
  const int strays = count_strays(own, other);
  const Logs kept = Logs(own).first(own.size() - strays);
  const auto count = static_cast<double>(kept.size());
  const double missing = std::max(0.0, kEnoughProcesses - static_cast<double>(own.size()));
  const double squares = std::max(sum_of_squares(kept), (count - 1) * square(kLeastDrift));
  const double freedom = count - 1 + missing;
  return {.mean = mean(kept),
          .measured_variance = count > 1 ? squares / (count - 1) / count : 0,
          .variance = (squares + missing * square(kAssumedDrift)) / freedom / count,
          .degrees_of_freedom = freedom,
          .outliers = strays};
}

/// What the scatter of a lone process's samples adds to the variance of its median. With several
/// processes it is already part of their spread.
double scatter_variance(const Timing& timing) {
  if (timing.process_medians.size() > 1 || !timing.noise || timing.samples < 2) return 0;
  return M_PI / 2 * square(*timing.noise) / static_cast<double>(timing.samples);
}

}  // namespace

double t_quantile(double degrees_of_freedom, double tail) {
  namespace math = boost::math;
  using Plain = math::policies::policy<math::policies::promote_double<false>>;
  return -math::quantile(math::students_t_distribution<double, Plain>(degrees_of_freedom), tail);
}

ConfidenceInterval process_interval(const std::vector<double>& process_medians) {
  const auto [least, most] = std::ranges::minmax(process_medians);
  if (least <= 0) return {least, most};
  const LogTime time = log_time(Timing{.process_medians = process_medians});
  const double reach = t_quantile(time.degrees_of_freedom, 0.025) * std::sqrt(time.variance);
  const double centre = median(process_medians);
  return {std::min(centre, std::exp(time.mean - reach)),
          std::max(centre, std::exp(time.mean + reach))};
}

LogTime log_time(const Timing& timing) {
  const auto logs = sorted_logs(timing);
  return log_time(logs, logs);
}

TimeRatio::TimeRatio(const Timing& numerator, const Timing& denominator)
    : value_(numerator.median / denominator.median),
      scatter_variance_(scatter_variance(numerator) + scatter_variance(denominator)) {
  const auto above = sorted_logs(numerator);
  const auto below = sorted_logs(denominator);
  numerator_ = log_time(above, below);
  denominator_ = log_time(below, above);
}

ConfidenceInterval TimeRatio::interval(double tail) const {
  return ends(tail, numerator_.variance + denominator_.variance + scatter_variance_);
}

double TimeRatio::drift_bound(double tail) const {
  return ends(tail, numerator_.variance + denominator_.variance).high;
}

ConfidenceInterval TimeRatio::ends(double tail, double variance) const {
  const auto weight = [](const LogTime& side) {
    return square(side.variance) / side.degrees_of_freedom;
  };
  const double freedom = square(numerator_.variance + denominator_.variance) /
                         (weight(numerator_) + weight(denominator_));
  const double reach = t_quantile(freedom, tail) * std::sqrt(variance);
  const double centre = numerator_.mean - denominator_.mean;
  return {std::min(value_, std::exp(centre - reach)), std::max(value_, std::exp(centre + reach))};
}

}  // namespace kerf
