// Prints the gate's error rates in simulation: gate-rates [TRIALS].

#include <fmt/format.h>

#include "reports/table.hpp"
#include "tests/gate/simulation.hpp"

namespace kerf::test {
namespace {

void print_rates(int trials) {
  Table table{{{"command"}}};
  for (const char* title : {"processes", "drift", "strays", "slowdown", "false alarm", "not passed",
                            "caught", "let pass", "placed"}) {
    table.columns.push_back({title, Align::right});
  }
  const auto add = [&](const std::string& command, const Scenario& scenario, const Rates& rates) {
    const auto percent = [](double share) { return fmt::format("{:.1f}%", 100 * share); };
    const bool changed = scenario.slowdown > 0;
    table.rows.push_back({command, fmt::format("{:.3g}", rates.processes), percent(scenario.drift),
                          percent(scenario.stray_processes), percent(scenario.slowdown),
                          fmt::format("{:.2f}%", 100 * rates.false_alarm),
                          percent(rates.not_passed), changed ? percent(rates.caught) : "-",
                          changed ? percent(rates.first_passed) : "-",
                          changed && command.starts_with("history") ? percent(rates.placed) : "-"});
  };
  const std::vector<Scenario> scenarios{{},
                                        {.slowdown = 0.05},
                                        {.drift = 0.03},
                                        {.drift = 0.001, .slowdown = 0.025},
                                        {.drift = 0.02, .slowdown = 0.10},
                                        {.stray_processes = 0.02},
                                        {.slowdown = 0.05, .stray_processes = 0.02}};
  for (const int processes : {5, 2, 20}) {
    for (Scenario scenario : scenarios) {
      scenario.processes = processes;
      add("compare", scenario, simulate_compare(scenario, trials));
    }
  }
  for (const Scenario& scenario :
       std::vector<Scenario>{{}, {.slowdown = 0.02}, {.drift = 0.03}, {.slowdown = 0.01}}) {
    add("ab", scenario, simulate_ab(scenario, trials / 5));
  }
  for (const int processes : {5, 1}) {
    for (Scenario scenario :
         std::vector<Scenario>{{.slowdown = 0.05},
                               {.slowdown = 0.05, .stray_processes = 0.02},
                               {.slowdown = 0.05, .steps = 10},
                               {.slowdown = 0.05, .commits = 11, .steps = 10}}) {
      scenario.processes = processes;
      add(fmt::format("history, {} of {}", scenario.steps, scenario.commits), scenario,
          simulate_history(scenario, trials / 5));
    }
  }
  fmt::print("{} comparisons of 30 cases for each row; a fifth as many for ab and history.\n\n{}",
             trials, to_text(table, 120));
}

}  // namespace
}  // namespace kerf::test

int main(int argc, char** argv) {
  kerf::test::print_rates(argc > 1 ? std::max(5, std::atoi(argv[1])) : 10000);
}
