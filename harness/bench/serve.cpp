#include <fcntl.h>

#include <algorithm>
#include <cstdio>
#include <iostream>
#include <kerf/range.hpp>

#include "harness/bench/suite.hpp"
#include "harness/monitor/host.hpp"

namespace kerf {

using protocol::Outcome;

std::unique_ptr<Device> get_ready(const Suite& suite, protocol::Plan& plan,
                                  protocol::Ready& ready) {
  ready.machine = describe_host();
  auto device = plan.device ? open_device(plan, ready) : nullptr;
  for (auto& planned : plan.cases) {
    try {
      suite.resolve(planned, device.get());
    } catch (const ParamError& error) {
      ready.refusals.push_back({planned.id, error.name(), error.what()});
    } catch (const std::exception& error) {
      ready.refusals.push_back({planned.id, "", error.what()});
    }
    ready.params[planned.id] = planned.params;
  }
  return device;
}

Outcome run_case(Suite& suite, const protocol::PlannedCase& planned, const PassContext& context,
                 const protocol::Ready& ready) {
  const auto ended = [&](Status status, std::string reason, std::optional<SkipCause> cause = {}) {
    return Outcome{planned.id, status, std::move(reason), cause};
  };
  if (planned.processor == Processor::gpu && context.device == nullptr && !planned.adopted()) {
    return ended(Status::skipped, "no GPU: " + ready.no_gpu.value_or("none was asked for"),
                 SkipCause::no_gpu);
  }
  const auto refusal = std::ranges::find(ready.refusals, planned.id, &protocol::Refusal::id);
  if (refusal != ready.refusals.end()) return ended(Status::failed, refusal->problem);
  try {
    const Range range(planned.id.c_str());
    Outcome outcome{.id = planned.id};
    suite.run(planned, context, outcome);
    // A fault that surfaced later would be blamed on the next case.
    if (context.device != nullptr) context.device->finish();
    return outcome;
  } catch (const Skipped& skipped) {
    return ended(Status::skipped, skipped.reason, SkipCause::benchmark);
  } catch (const std::bad_alloc&) {
    return ended(Status::failed, "out of host memory");
  } catch (const std::exception& error) {
    return ended(Status::failed, error.what());
  }
}

bool started_by_kerf(int argc, char** argv) { return argc == 2 && argv[1] == protocol::kServeFlag; }

int serve(Suite& suite) {
  const std::unique_ptr<FILE, int (*)(FILE*)> channel(fdopen(protocol::kChannel, "w"), std::fclose);
  if (!channel) throw std::runtime_error("only kerf passes " + std::string(protocol::kServeFlag));
  fcntl(protocol::kChannel, F_SETFD, FD_CLOEXEC);
  const auto send = [&](const protocol::Message& message) {
    std::fputs(protocol::encode(message).c_str(), channel.get());
    std::fflush(channel.get());
  };
  send({.suite = suite.describe()});
  std::string text;
  std::getline(std::cin, text);
  auto plan = protocol::decode_plan(text);
  if (plan.pass == protocol::Pass::describe) return 0;

  protocol::Ready ready;
  const auto device = get_ready(suite, plan, ready);
  send({.ready = ready});
  if (plan.all_or_none && !ready.refusals.empty()) return 0;
  for (const auto& planned : plan.cases) {
    send({.start = planned.id});
    const auto outcome = run_case(suite, planned, {plan, device.get()}, ready);
    send({.outcome = outcome});
    if (outcome.status == Status::failed) break;
  }
  return 0;
}

Build to_build(const Compilation& compilation) {
  return {.compiler = compilation.compiler, .fast_math = compilation.fast_math};
}

}  // namespace kerf
