#pragma once

#include <cstddef>
#include <functional>
#include <iterator>
#include <kerf/check.hpp>
#include <kerf/params.hpp>
#include <string>
#include <vector>

struct CUstream_st;

namespace kerf {

/// The nominal work of one invocation. Zero means not declared.
struct Work {
  double flops = 0;
  /// The least traffic to memory.
  double bytes = 0;
  double units = 0;
  std::string unit = "item";
};

/// What a variant is handed: its parameters, and the harness that times it. A variant is called
/// once in each pass. It sets up, calls `measure` once, and checks its answer if `checking()`.
class Case {
 public:
  Case(const Case&) = delete;
  Case& operator=(const Case&) = delete;

  [[nodiscard]] virtual const Params& params() const = 0;
  [[nodiscard]] std::int64_t integer(const std::string& name) const {
    return params().integer(name);
  }
  [[nodiscard]] double real(const std::string& name) const { return params().real(name); }
  [[nodiscard]] const std::string& text(const std::string& name) const {
    return params().text(name);
  }

  /// The cudaStream_t to launch on; null in a CPU variant.
  [[nodiscard]] virtual CUstream_st* stream() const = 0;

  /// Before or after `measure`, in every pass.
  virtual void work(const Work& work) = 0;

  /// Runs `body` as often as this pass needs. `reset` runs before each invocation, untimed, and
  /// the device is idle when `body` starts. `body` may synchronise or compute on the host.
  virtual void measure(const std::function<void()>& body,
                       const std::function<void()>& reset = {}) = 0;

  /// True in the one pass that checks. There the state after `measure` is that of one invocation.
  [[nodiscard]] virtual bool checking() const = 0;

  /// Of several checks, the report keeps the one that is nearest to failing.
  virtual void check(const Check& check) = 0;
  /// Holds `actual`, a sequence or a DeviceBuffer, to `expected`, a sequence or a function of the
  /// index, and takes it as the answer. Does nothing unless `checking()`.
  template <class Actual, class Expected>
  void check(const Actual& actual, const Expected& expected, double tolerance) {
    if (!checking()) return;
    if constexpr (requires { actual.to_host(); }) {
      check(actual.to_host(), expected, tolerance);
    } else {
      check({max_error(actual, expected), tolerance, "largest absolute error"});
      answer(actual);
    }
  }

  /// What `compute` returns, computed once for all variants and precisions that have the same
  /// workload, parameters and `key`. Valid until the variant returns.
  virtual const std::vector<double>& reference(const std::function<std::vector<double>()>& compute,
                                               const std::string& key = {}) = 0;

  /// The whole result, from which kerf measures each precision's error against fp64. `note` says
  /// why that error is large by nature, if it is. Of several, the last counts.
  template <class Values>
  void answer(const Values& values, const std::string& note = {}) {
    keep_answer(
        std::size(values), [&](std::size_t i) { return static_cast<double>(values[i]); }, note);
  }

  /// A named result for the report, such as `iterations`.
  virtual void output(const std::string& name, std::vector<double> values) = 0;
  void output(const std::string& name, double value) { output(name, std::vector<double>{value}); }

  /// Leaves the variant, and reports the case as skipped.
  [[noreturn]] void skip(const std::string& reason) const;

 protected:
  Case() = default;
  ~Case() = default;

  virtual void keep_answer(std::size_t count, const std::function<double(std::size_t)>& value_at,
                           const std::string& note) = 0;
};

}  // namespace kerf
