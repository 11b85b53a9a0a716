#include "harness/bench/sampler.hpp"

#include <algorithm>
#include <cmath>

#include "reports/statistics.hpp"

namespace kerf {
namespace {

// A window is long enough for its median to mean something, and for a clock ramp to show.
constexpr std::size_t kWindowSamples = 3;
constexpr double kWindowSeconds = 0.002;
constexpr double kStableChange = 0.005;

constexpr std::size_t kFewestSamples = 3;
// Neighbouring samples share their luck, so a tight interval over less than this proves little.
constexpr std::size_t kFewestTightSamples = 10;
constexpr double kShortestTightSeconds = 0.01;
constexpr double kTightHalfWidth = 0.002;
// CUDA events tick at 32 ns, so an interval one tick wide cannot be narrowed.
constexpr double kTickNs = 32;
constexpr std::size_t kMostSamples = 1'000'000;

double half_width(const Timing& timing) { return (timing.high - timing.low) / 2; }

}  // namespace

void warm_up(const Subject& subject, double max_time_s) {
  subject.invoke();
  const double end_s = subject.now_s() + max_time_s;
  std::optional<double> previous;
  while (true) {
    std::vector<double> window;
    const double window_end_s = subject.now_s() + kWindowSeconds;
    while (window.size() < kWindowSamples || subject.now_s() < window_end_s) {
      window.push_back(subject.invoke());
      if (subject.now_s() >= end_s) return;
    }
    const double current = median(std::move(window));
    if (previous && std::abs(current - *previous) <= std::max(kStableChange * current, kTickNs))
      return;
    previous = current;
  }
}

Timing sample(const Subject& subject, double max_time_s) {
  const double start_s = subject.now_s();
  std::vector<double> samples;
  std::size_t next_look = kFewestTightSamples;
  while (samples.size() < kMostSamples) {
    samples.push_back(subject.invoke());
    const double elapsed_s = subject.now_s() - start_s;
    if (elapsed_s >= max_time_s && samples.size() >= kFewestSamples) break;
    if (elapsed_s < kShortestTightSeconds || samples.size() < next_look) continue;
    const auto timing = summarize(samples);
    if (half_width(timing) <= std::max(kTightHalfWidth * timing.median, kTickNs / 2)) break;
    next_look = samples.size() + samples.size() / 4;
  }
  return summarize(std::move(samples));
}

Timing summarize(std::vector<double> samples_ns) {
  std::ranges::sort(samples_ns);
  const auto count = static_cast<double>(samples_ns.size());
  // The number of samples below the true median is binomial; this is its 2.5% point.
  const auto outside =
      static_cast<std::size_t>(std::max(0.0, (count - 1) / 2 - 0.98 * std::sqrt(count)));
  const double centre = median(samples_ns);
  return {.median = centre,
          .low = samples_ns[outside],
          .high = samples_ns[samples_ns.size() - 1 - outside],
          .samples = std::ssize(samples_ns),
          .noise = count > 1 && centre > 0 ? std::optional(robust_deviation(samples_ns) / centre)
                                           : std::nullopt,
          .process_medians = {centre}};
}

}  // namespace kerf
