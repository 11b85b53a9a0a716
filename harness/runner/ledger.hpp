#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "harness/runner/plan.hpp"
#include "reports/run_report.hpp"

namespace kerf {

/// The report of a run in progress, and its copy on disk.
class Ledger {
 public:
  Ledger(RunReport head, const std::vector<Task>& tasks);

  [[nodiscard]] RunReport& report() { return report_; }
  [[nodiscard]] CaseResult& operator[](const std::string& id) {
    return report_.cases[index_.at(id)];
  }
  [[nodiscard]] bool has(const std::string& id) const { return index_.contains(id); }
  /// Whether later passes should run the case. One with a wrong answer is still timed.
  [[nodiscard]] bool sound(const std::string& id) const;

  void record(const protocol::Outcome& outcome);
  void adopt(const CaseResult& result);
  void note(const std::string& text);
  void add_trace(const std::filesystem::path& file) { traces_.push_back(file); }
  /// Works out each case's shares again, from the ceilings and memory known now.
  void update_shares();

  void save_to(std::filesystem::path path) { path_ = std::move(path); }
  /// Saves what is new, unless saving would take more than a twentieth of the run's time.
  void save_if_due();
  void save();
  [[nodiscard]] bool has_results() const { return !started_.empty(); }

 private:
  using Clock = std::chrono::steady_clock;

  RunReport report_;
  std::map<std::string, std::size_t> index_;
  std::set<std::string> started_;
  std::set<std::string> faulted_;
  std::vector<std::filesystem::path> traces_;
  std::filesystem::path path_;
  bool unsaved_ = false;
  Clock::time_point next_save_;
};

/// Adds one process's timing to those of the others.
void add_process(std::optional<Timing>& timing, const Timing& process);

}  // namespace kerf
