#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <variant>

namespace kerf {

using ParamValue = std::variant<std::int64_t, double, std::string>;

/// A value, or a combination of values, that a workload cannot run. Say what would work.
class ParamError : public std::invalid_argument {
 public:
  ParamError(std::string name, const std::string& problem)
      : std::invalid_argument(problem), name_(std::move(name)) {}
  [[nodiscard]] const std::string& name() const noexcept { return name_; }

 private:
  std::string name_;
};

/// The parameters of one case. The getters throw ParamError for an unknown name or another type.
class Params {
 public:
  Params() = default;
  explicit Params(std::map<std::string, ParamValue> values) : values_(std::move(values)) {}

  [[nodiscard]] bool has(const std::string& name) const { return values_.count(name) != 0; }
  [[nodiscard]] std::int64_t integer(const std::string& name) const;
  [[nodiscard]] double real(const std::string& name) const;
  [[nodiscard]] const std::string& text(const std::string& name) const;
  [[nodiscard]] const std::map<std::string, ParamValue>& values() const { return values_; }

  void set(const std::string& name, ParamValue value) { values_[name] = std::move(value); }

 private:
  std::map<std::string, ParamValue> values_;
};

}  // namespace kerf
