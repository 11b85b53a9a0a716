#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <kerf/case.hpp>
#include <kerf/compilation.hpp>
#include <kerf/params.hpp>
#include <limits>
#include <string>
#include <vector>

namespace kerf {

/// A type's label in a case's id. Specialise it for a type of your own.
template <class T>
inline constexpr const char* precision_name = nullptr;
template <>
inline constexpr const char* precision_name<float> = "fp32";
template <>
inline constexpr const char* precision_name<double> = "fp64";
template <>
inline constexpr const char* precision_name<std::int8_t> = "int8";
template <>
inline constexpr const char* precision_name<std::int16_t> = "int16";
template <>
inline constexpr const char* precision_name<std::int32_t> = "int32";
template <>
inline constexpr const char* precision_name<std::int64_t> = "int64";

enum class ParamType : std::uint8_t { integer, real, text };

struct ParamInfo {
  std::string summary;
  /// Inclusive bounds of a number.
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  /// The values that a text may take; empty allows any.
  std::vector<std::string> choices;
};

struct Param {
  std::string name;
  ParamType type = ParamType::integer;
  /// Several are a sweep. With none, the workload's `resolve` derives the value.
  std::vector<ParamValue> defaults;
  ParamInfo info;
};

/// The memory that a case needs at its peak, its check included.
struct Footprint {
  double device_bytes = 0;
  double host_bytes = 0;
};

struct VariantInfo {
  std::string name;
  std::string summary;
  /// Runs on the host, and is timed by the host's clock.
  bool on_cpu = false;
  /// Lets kerf refuse a size that cannot fit before any work starts.
  std::function<Footprint(const Params&, std::size_t value_bytes)> footprint;
  /// Parts of the names of kernels that launch children from the device, which CUPTI does not see.
  std::vector<std::string> parent_kernels;
};

struct Variant {
  struct Precision {
    std::string name;
    std::size_t value_bytes = 0;
    std::function<void(Case&)> run;
  };
  VariantInfo info;
  std::vector<Precision> precisions;
};

class Workload {
 public:
  Workload(std::string name, std::string summary)
      : name_(std::move(name)), summary_(std::move(summary)) {}

  Workload& integer(std::string name, const std::vector<std::int64_t>& defaults,
                    ParamInfo info = {});
  Workload& real(std::string name, const std::vector<double>& defaults, ParamInfo info = {});
  Workload& text(std::string name, const std::vector<std::string>& defaults, ParamInfo info = {});

  /// Runs before any work: sets the parameters that have no default, and throws ParamError for
  /// values that do not go together.
  Workload& resolve(std::function<void(Params&)> resolver);

  /// `run` is `[]<class T>(kerf::Case&) {...}`. It runs for each of `Types`: by default, float
  /// and double.
  template <class... Types, class Run>
  Workload& variant(VariantInfo info, Run run) {
    if constexpr (sizeof...(Types) == 0) {
      return variant<float, double>(std::move(info), run);
    } else {
      static_assert(((precision_name<Types> != nullptr) && ...), "specialise kerf::precision_name");
      return add({std::move(info), {precision<Types>(run)...}});
    }
  }

  /// Leaves this workload out of a run that does not name it.
  Workload& on_request() {
    by_default_ = false;
    return *this;
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& summary() const { return summary_; }
  [[nodiscard]] bool by_default() const { return by_default_; }
  [[nodiscard]] const std::vector<Param>& params() const { return params_; }
  [[nodiscard]] const std::vector<Variant>& variants() const { return variants_; }
  [[nodiscard]] const std::function<void(Params&)>& resolver() const { return resolver_; }

 private:
  template <class T, class Run>
  static Variant::Precision precision(Run run) {
    return {precision_name<T>, sizeof(T), [run](Case& c) { run.template operator()<T>(c); }};
  }
  Workload& add(Variant variant);
  Workload& add(Param param);

  std::string name_;
  std::string summary_;
  bool by_default_ = true;
  std::vector<Param> params_;
  std::vector<Variant> variants_;
  std::function<void(Params&)> resolver_;
};

class Registry {
 public:
  Workload& add(std::string name, std::string summary = {});
  [[nodiscard]] const std::deque<Workload>& workloads() const { return workloads_; }

 private:
  std::deque<Workload> workloads_;
};

/// A suite's whole `main`: serves `kerf run`, or alone behaves as a Google Benchmark executable.
int run_suite(const Registry& registry, int argc, char** argv,
              const Compilation& compilation = kThisCompilation);

}  // namespace kerf
