#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "harness/gate/contender.hpp"

namespace kerf {

struct AlternationOptions {
  GateOptions gate;
  /// No round starts that would end after this many seconds of timing. With none: five rounds,
  /// then up to three times as long as they took, or ten seconds if that is more.
  std::optional<double> budget_s;
  /// Of the order of the runs.
  std::uint32_t seed = 0;
  /// Seconds on a steady clock.
  std::function<double()> now_s;
  std::function<void(const std::string&)> progress = [](const std::string&) {};
};

/// Times both builds round by round until every case is decided or the budget is spent, and then
/// looks for the reasons of those that changed. Throws InputError and Interrupted.
Comparison alternate(Contender& base, Contender& next, AlternationOptions options);

}  // namespace kerf
