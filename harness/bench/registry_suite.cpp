#include <fmt/format.h>

#include <algorithm>

#include "harness/bench/running_case.hpp"
#include "harness/bench/suite.hpp"
#include "harness/monitor/host.hpp"
#include "reports/format.hpp"

namespace kerf {
namespace {

std::optional<double> bound(double value) {
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

protocol::ParamSpec spec_of(const Param& param) {
  protocol::ParamSpec spec{.name = param.name,
                           .type = static_cast<protocol::ValueType>(param.type),
                           .summary = param.info.summary,
                           .min = bound(param.info.min),
                           .max = bound(param.info.max),
                           .choices = param.info.choices};
  for (const auto& value : param.defaults) spec.defaults.push_back({value});
  return spec;
}

protocol::VariantSpec spec_of(const Variant& variant) {
  protocol::VariantSpec spec{.name = variant.info.name,
                             .summary = variant.info.summary,
                             .processor = variant.info.on_cpu ? Processor::cpu : Processor::gpu,
                             .parent_kernels = variant.info.parent_kernels};
  for (const auto& precision : variant.precisions) spec.precisions.push_back(precision.name);
  return spec;
}

void require_room(double needed, double free, const char* memory) {
  if (needed <= free) return;
  throw ParamError("", fmt::format("needs {} of {} memory, and {} is free\n"
                                   "  hint: choose a smaller size, or leave this variant out",
                                   format_bytes(needed), memory, format_bytes(free)));
}

class RegistrySuite : public Suite {
 public:
  RegistrySuite(const Registry& registry, const Compilation& compilation)
      : registry_(registry), build_(to_build(compilation)) {}

  [[nodiscard]] protocol::SuiteSpec describe() const override {
    protocol::SuiteSpec suite{.build = build_};
    for (const auto& workload : registry_.workloads()) {
      auto& spec = suite.workloads.emplace_back(
          protocol::WorkloadSpec{workload.name(), workload.summary(), workload.by_default()});
      for (const auto& param : workload.params()) spec.params.push_back(spec_of(param));
      for (const auto& variant : workload.variants()) spec.variants.push_back(spec_of(variant));
    }
    return suite;
  }

  void resolve(protocol::PlannedCase& planned, const Device* device) const override {
    const auto [workload, variant, precision] = find(planned);
    auto params = to_params(planned.params);
    if (workload.resolver()) workload.resolver()(params);
    for (const auto& [name, value] : params.values()) planned.params[name] = {value};
    if (!variant.info.footprint || (!variant.info.on_cpu && device == nullptr)) return;
    const auto footprint = variant.info.footprint(params, precision.value_bytes);
    if (!variant.info.on_cpu) require_room(footprint.device_bytes, device->free_bytes(), "device");
    require_room(footprint.host_bytes, host_bytes_, "host");
  }

  void run(const protocol::PlannedCase& planned, const PassContext& context,
           protocol::Outcome& outcome) override {
    RunningCase running(planned, context, references_, outcome);
    find(planned).precision.run(running);
    if (!running.measured()) throw std::logic_error("the variant never called measure()");
  }

 private:
  struct Entry {
    const Workload& workload;
    const Variant& variant;
    const Variant::Precision& precision;
  };

  [[nodiscard]] Entry find(const protocol::PlannedCase& planned) const {
    for (const auto& workload : registry_.workloads()) {
      for (const auto& variant : workload.variants()) {
        if (workload.name() != planned.workload || variant.info.name != planned.variant) continue;
        for (const auto& precision : variant.precisions) {
          if (precision.name == planned.precision) return {workload, variant, precision};
        }
      }
    }
    throw std::runtime_error("the suite has no such case: was it rebuilt during the run?");
  }

  const Registry& registry_;
  Build build_;
  double host_bytes_ = available_host_bytes();
  References references_;
};

}  // namespace

std::unique_ptr<Suite> registry_suite(const Registry& registry, const Compilation& compilation) {
  return std::make_unique<RegistrySuite>(registry, compilation);
}

}  // namespace kerf
