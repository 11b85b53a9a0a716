#include <fmt/format.h>

#include <array>

#include "harness/cli/commands.hpp"
#include "harness/runner/doctor.hpp"
#include "reports/format.hpp"

namespace kerf::cli {
namespace {

constexpr std::size_t kTextColumn = 22;

int doctor(int device) {
  constexpr std::array kLabels = {"ok", "limited", "BROKEN"};
  int status = kFine;
  for (const auto& checkup : judge(try_machine(device))) {
    const auto label =
        fmt::format("{:9}{}", kLabels.at(static_cast<std::size_t>(checkup.fitness)), checkup.topic);
    fmt::print("{}", beside(label, checkup.found, kTextColumn));
    if (!checkup.fix.empty()) fmt::print("{}", wrap(checkup.fix, kTextColumn));
    if (checkup.fitness == Fitness::broken) status = kFailed;
  }
  return status;
}

}  // namespace

Action doctor_command(CLI::App& command) {
  const auto device = std::make_shared<int>(0);
  command.description("Say what works on this machine, and how to fix the rest");
  command.add_option("--device", *device, "The GPU to try")
      ->type_name("N")
      ->check(CLI::Range(0, 9999));
  command.footer("Example:\n  kerf doctor --device 1");
  return [device] { return doctor(*device); };
}

}  // namespace kerf::cli
