#include <chrono>

#include "harness/bench/device.hpp"

namespace kerf {
namespace {

using Clock = std::chrono::steady_clock;

class HostStopwatch : public Stopwatch {
 public:
  void prepare() override {}
  double time(const std::function<void()>& body) override {
    const auto start = Clock::now();
    body();
    return std::chrono::duration<double, std::nano>(Clock::now() - start).count();
  }
};

}  // namespace

std::unique_ptr<Stopwatch> host_stopwatch() { return std::make_unique<HostStopwatch>(); }

double wall_seconds() {
  return std::chrono::duration<double>(Clock::now().time_since_epoch()).count();
}

}  // namespace kerf
