#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/protocol/messages.hpp"

namespace kerf {

/// `limited` leaves kerf usable, with something missing or less precise.
enum class Fitness : std::uint8_t { ok, limited, broken };

struct Checkup {
  std::string topic;
  Fitness fitness = Fitness::ok;
  std::string found;
  /// Empty if nothing needs doing, or `found` says what.
  std::string fix;
};

/// What trying kerf on this machine showed.
struct Trial {
  protocol::Ready ready;
  /// Of one small case, run through every pass, if there is a GPU.
  std::optional<CaseResult> result;
  std::vector<std::string> trace_problems;
  std::vector<std::string> counter_problems;
  std::optional<std::string> cupti;
};

Trial try_machine(int device);
std::vector<Checkup> judge(const Trial& trial);

}  // namespace kerf
