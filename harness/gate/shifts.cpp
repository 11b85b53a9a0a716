#include "harness/gate/shifts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "reports/statistics.hpp"

namespace kerf {
namespace {

/// From this many points on, the series itself shows how much runs differ.
constexpr std::size_t kEnoughPoints = 6;
/// A difference this many deviations from the usual one is a step, and says nothing of the noise.
constexpr double kStepDeviations = 5;
constexpr std::size_t kShortestSlope = 4;
/// Bounds the search, so that its time grows with the series and not with its square.
constexpr std::size_t kLongestPiece = 256;

struct Noise {
  std::vector<double> variances;
  double degrees_of_freedom = 0;
};

/// Runs on different days differ by more than the processes of one run do. Successive differences
/// show that, and neither a few steps nor a steady slope disturbs them.
double variance_between_runs(const std::vector<LogTime>& points) {
  std::vector<double> differences;
  for (std::size_t i = 1; i < points.size(); ++i)
    differences.push_back(points[i].mean - points[i - 1].mean);
  const double usual = median(differences);
  const double reach = kStepDeviations * std::max(robust_deviation(differences), kLeastDrift);
  double squares = 0;
  double count = 0;
  for (const double difference : differences) {
    if (std::abs(difference - usual) > reach) continue;
    squares += (difference - usual) * (difference - usual);
    ++count;
  }
  return squares / (count - 1) / 2;
}

Noise estimate_noise(const std::vector<LogTime>& points) {
  const auto count = static_cast<double>(points.size());
  const bool enough = points.size() >= kEnoughPoints;
  const auto own = enough ? &LogTime::measured_variance : &LogTime::variance;
  Noise noise;
  double within = 0;
  for (const LogTime& point : points) {
    noise.variances.push_back(point.*own);
    noise.degrees_of_freedom += point.degrees_of_freedom;
    within += point.*own / count;
  }
  if (enough) {
    // One wild run must not blur all the others.
    within = std::min(within, 2 * median(noise.variances));
    const double between = variance_between_runs(points);
    // Neighbouring differences share a point, so three are worth about two.
    if (between > within) noise.degrees_of_freedom = (count - 2) * 2 / 3;
    within = std::max({within, between, kLeastDrift * kLeastDrift / kEnoughProcesses});
  }
  for (double& variance : noise.variances) variance = std::max(variance, within);
  return noise;
}

/// Weighted least squares over the points `first` to `last`, flat or sloping.
class Piece {
 public:
  explicit Piece(std::size_t last_point) : first(last_point), last(last_point) {}

  void extend_back(std::size_t index, double value, double weight) {
    first = index;
    const double dx = static_cast<double>(index) - x_;
    const double dy = value - y_;
    const double kept = weight * weight_ / (weight_ + weight);
    weight_ += weight;
    x_ += dx * weight / weight_;
    y_ += dy * weight / weight_;
    xx_ += kept * dx * dx;
    xy_ += kept * dx * dy;
    yy_ += kept * dy * dy;
  }

  [[nodiscard]] double flat_misfit() const { return yy_; }
  [[nodiscard]] double slope_gain() const {
    return last - first + 1 < kShortestSlope ? 0 : xy_ * xy_ / xx_;
  }
  [[nodiscard]] double slope_variance() const { return sloping ? 1 / xx_ : 0; }
  [[nodiscard]] double at(std::size_t index) const {
    return y_ + offset(index) * xy_ * slope_variance();
  }
  [[nodiscard]] double variance_at(std::size_t index) const {
    return 1 / weight_ + offset(index) * offset(index) * slope_variance();
  }

  std::size_t first;
  std::size_t last;
  bool sloping = false;

 private:
  [[nodiscard]] double offset(std::size_t index) const { return static_cast<double>(index) - x_; }

  double weight_ = 0;
  double x_ = 0;
  double y_ = 0;
  double xx_ = 0;
  double xy_ = 0;
  double yy_ = 0;
};

/// For each point, its piece in the partition of least misfit, where each piece and each slope
/// costs a penalty.
std::vector<Piece> partition(const std::vector<LogTime>& points, const Noise& noise) {
  const double penalty = 4 + 2 * std::log(static_cast<double>(points.size()));
  std::vector<double> costs{0};
  std::vector<Piece> pieces;
  for (std::size_t last = 0; last < points.size(); ++last) {
    Piece piece(last);
    pieces.push_back(piece);
    costs.push_back(std::numeric_limits<double>::infinity());
    for (std::size_t first = last + 1; first-- > 0 && last - first < kLongestPiece;) {
      piece.extend_back(first, points[first].mean, 1 / noise.variances[first]);
      const double gain = std::max(0.0, piece.slope_gain() - penalty);
      piece.sloping = gain > 0;
      // A piece pays more than a slope: for its level, and for where it starts.
      const double cost = costs[first] + piece.flat_misfit() - gain + 1.5 * penalty;
      if (cost < costs.back()) {
        costs.back() = cost;
        pieces.back() = piece;
      }
    }
  }
  for (std::size_t i = points.size() - 1; i > 0; --i) {
    if (pieces[i].first < i) pieces[i - 1] = pieces[i];
  }
  return pieces;
}

}  // namespace

int direction(const ConfidenceInterval& interval, double threshold) {
  return interval.low > 1 + threshold ? 1 : interval.high < 1 / (1 + threshold) ? -1 : 0;
}

SeriesFit fit_series(const std::vector<LogTime>& points, double threshold, double tail) {
  const Noise noise = estimate_noise(points);
  const std::vector<Piece> pieces = partition(points, noise);
  const double places = std::max(1.0, static_cast<double>(points.size()) - 1);
  // Half of the errors go to the one test of the whole, and half to all the others.
  const double whole_deviations = t_quantile(noise.degrees_of_freedom, tail / 2);
  const double part_deviations = t_quantile(noise.degrees_of_freedom, tail / 2 / places);
  const auto shift = [&](std::size_t from, std::size_t to) -> Shift {
    const double deviations = to - from + 1 == points.size() ? whole_deviations : part_deviations;
    const double change = pieces[to].at(to) - pieces[from].at(from);
    const auto span = static_cast<double>(to - from);
    const double variance = pieces[from].last >= to
                                ? span * span * pieces[to].slope_variance()
                                : pieces[from].variance_at(from) + pieces[to].variance_at(to);
    const double reach = deviations * std::sqrt(variance);
    return {from, to, std::exp(change), {std::exp(change - reach), std::exp(change + reach)}};
  };

  SeriesFit fit{.whole = shift(0, points.size() - 1)};
  for (std::size_t i = 0; i < points.size(); ++i)
    fit.levels_ns.push_back(std::exp(pieces[i].at(i)));
  // Moves that are no steps by themselves add up to a creep for as long as they keep their sign.
  Shift creep;
  const auto end_creep = [&] {
    if (direction(creep.interval, threshold) != 0 && creep.to > creep.from)
      fit.shifts.push_back(creep);
    creep = {};
  };
  for (std::size_t i = 1; i < points.size(); ++i) {
    const Shift move = shift(i - 1, i);
    if (move.ratio == 1) continue;
    const bool is_step = pieces[i].first == i && direction(move.interval, threshold) != 0;
    if (is_step || (move.ratio > 1) != (creep.ratio > 1)) end_creep();
    if (is_step) {
      fit.shifts.push_back(move);
    } else {
      creep = creep.to > creep.from ? shift(creep.from, i) : move;
    }
  }
  end_creep();
  for (std::size_t i = 0; i < points.size() && points.size() >= kEnoughPoints; ++i) {
    const bool alone = pieces[i].first == pieces[i].last && points[i].measured_variance == 0;
    if (alone && (i == 0 || direction(shift(i - 1, i).interval, threshold) > 0) &&
        (i + 1 == points.size() || direction(shift(i, i + 1).interval, threshold) < 0)) {
      fit.spikes.push_back(i);
    }
  }
  return fit;
}

}  // namespace kerf
