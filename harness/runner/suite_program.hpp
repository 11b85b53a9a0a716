#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "harness/protocol/messages.hpp"

namespace kerf {

struct SuiteListener {
  std::function<void(const protocol::Ready&)> on_ready;
  std::function<void(const std::string& id)> on_start;
  std::function<void(const protocol::Outcome&)> on_outcome;
  std::function<void()> on_idle;
};

/// A suite's executable, as kerf drives it.
class SuiteProgram {
 public:
  /// With no path, kerf-workloads. Asks it to describe itself, and throws InputError if it cannot.
  SuiteProgram(const std::optional<std::filesystem::path>& path, double timeout_s);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const protocol::SuiteSpec& spec() const { return spec_; }

  /// Gives each case of the plan an outcome. After a fault, that case's is a failure and a new
  /// process takes over at the next. Throws InputError if the first ends before it is ready.
  void run(protocol::Plan plan, const std::map<std::string, std::string>& environment,
           const SuiteListener& listener) const;

  /// What the suite finds on this machine, with no case run.
  [[nodiscard]] protocol::Ready probe(std::optional<int> device, bool wrap_device = false) const;

 private:
  std::filesystem::path path_;
  double timeout_s_;
  protocol::SuiteSpec spec_;
};

}  // namespace kerf
