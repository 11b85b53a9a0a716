#pragma once

#include <kerf/registry.hpp>
#include <memory>

#include "harness/bench/device.hpp"
#include "harness/protocol/messages.hpp"

namespace kerf {

/// What one pass over a suite's cases has to work with.
struct PassContext {
  const protocol::Plan& plan;
  /// Null if there is no GPU.
  const Device* device = nullptr;
};

/// A set of cases that kerf can run: a Registry's, or an adopted Google Benchmark file's.
class Suite {
 public:
  virtual ~Suite() = default;
  [[nodiscard]] virtual protocol::SuiteSpec describe() const = 0;
  /// Adds the derived parameters. Throws ParamError if the case cannot run, or cannot fit.
  virtual void resolve(protocol::PlannedCase& planned, const Device* device) const = 0;
  /// Fills in what this pass learns of the case. Throws if it fails.
  virtual void run(const protocol::PlannedCase& planned, const PassContext& context,
                   protocol::Outcome& outcome) = 0;
};

std::unique_ptr<Suite> registry_suite(const Registry& registry, const Compilation& compilation);

/// Thrown by Case::skip. Not a std::exception, so that a variant's own handlers let it pass.
struct Skipped {
  std::string reason;
};

/// Starts the plan's GPU, and resolves its cases.
std::unique_ptr<Device> get_ready(const Suite& suite, protocol::Plan& plan, protocol::Ready& ready);

/// Runs one case under its NVTX range, and turns whatever it throws into its outcome.
protocol::Outcome run_case(Suite& suite, const protocol::PlannedCase& planned,
                           const PassContext& context, const protocol::Ready& ready);

/// Whether kerf started this program, to `serve` it.
bool started_by_kerf(int argc, char** argv);
/// Speaks the protocol with kerf, and gives the exit status.
int serve(Suite& suite);

Build to_build(const Compilation& compilation);

}  // namespace kerf
