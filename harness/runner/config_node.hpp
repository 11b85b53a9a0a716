#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "reports/error.hpp"
#include "reports/json_fwd.hpp"
#include "reports/run_report.hpp"

namespace kerf {

/// A value in a config, which knows its place: "my.json: cases[1].params.nx". Every accessor
/// throws InputError with that place if the value is not what was asked for.
class ConfigNode {
 public:
  ConfigNode(const Json& json, std::string file) : json_(&json), file_(std::move(file)) {}

  [[nodiscard]] std::string place() const { return path_.empty() ? file_ : file_ + ": " + path_; }
  [[noreturn]] void fail(const std::string& problem) const;
  /// What `step` returns. An InputError from it gets this place.
  template <class Step>
  decltype(auto) here(Step step) const {
    try {
      return step();
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

  [[nodiscard]] bool is_object() const;
  void allow_only(const std::vector<std::string>& known_keys) const;
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] std::optional<ConfigNode> find(const std::string& key) const;
  [[nodiscard]] ConfigNode at(const std::string& key) const;

  /// The items of a list that is not empty.
  [[nodiscard]] std::vector<ConfigNode> items() const;
  /// The same, where a lone value stands for a list of one.
  [[nodiscard]] std::vector<ConfigNode> one_or_more() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] Scalar scalar() const;

 private:
  [[nodiscard]] ConfigNode child(const Json& json, const std::string& step) const;
  void require(bool holds, const char* expected) const;

  const Json* json_;
  std::string file_;
  std::string path_;
};

}  // namespace kerf
