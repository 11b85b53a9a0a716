#include "harness/runner/plan.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "harness/protocol/sweep.hpp"
#include "reports/files.hpp"
#include "reports/format.hpp"
#include "reports/id_filter.hpp"
#include "reports/json.hpp"
#include "reports/report_file.hpp"

namespace kerf {
namespace {

namespace fs = std::filesystem;
using protocol::Sweep;
using SuiteSource = std::function<const protocol::SuiteSpec&()>;

const std::map<std::string, std::string_view> kBuiltInConfigs = {
#include "built_in_configs.inc"
};

/// What a config asks for, before the sweeps are multiplied out.
struct Requests {
  std::vector<Sweep> sweeps;
  std::vector<std::string> sweep_places;
  std::vector<Task> commands;
};

std::vector<std::string> parse_precisions(const ConfigNode& list, const Sweep& sweep) {
  std::vector<std::string> known;
  for (const auto& variant : sweep.workload->variants) {
    if (!sweep.variants.empty() && std::ranges::count(sweep.variants, variant.name) == 0) continue;
    for (const auto& name : variant.precisions) {
      if (std::ranges::count(known, name) == 0) known.push_back(name);
    }
  }
  std::vector<std::string> names;
  for (const auto& item : list.one_or_more()) {
    const auto name = names.emplace_back(item.text()).substr(0, 80);
    if (std::ranges::count(known, name) == 0) {
      item.fail(fmt::format("no variant here has the precision \"{}\"{}", printable(name),
                            suggest(name, known)));
    }
  }
  return names;
}

void parse_param(const std::string& name, const ConfigNode& node, Sweep& sweep) {
  const auto param = node.here([&] { return protocol::find_param(*sweep.workload, name); });
  if (sweep.params.contains(name)) node.fail("given twice");
  for (const auto& item : node.one_or_more()) {
    const auto value = item.scalar();
    sweep.params[name].push_back(item.here([&] { return protocol::admit(param, value); }));
  }
}

Sweep parse_sweep(const ConfigNode& entry, const SuiteSource& suite) {
  entry.allow_only({"workload", "variants", "precisions", "params", "cache"});
  const auto& spec = suite();
  const auto workload = entry.at("workload");
  const auto name = workload.text();
  Sweep sweep{.workload = workload.here([&] { return &protocol::find_workload(spec, name); })};
  if (const auto variants = entry.find("variants")) {
    for (const auto& item : variants->one_or_more()) {
      const auto& variant = sweep.variants.emplace_back(item.text());
      item.here([&] { protocol::find_variant(*sweep.workload, variant); });
    }
  }
  if (const auto precisions = entry.find("precisions"))
    sweep.precisions = parse_precisions(*precisions, sweep);
  if (const auto params = entry.find("params")) {
    for (const auto& key : params->keys()) parse_param(key, params->at(key), sweep);
  }
  if (const auto cache = entry.find("cache")) parse_param("cache", *cache, sweep);
  return sweep;
}

/// Sets errno if not.
bool can_run(const Command& command) {
  const auto runnable = [&](const fs::path& file) {
    if (access((command.folder / file).c_str(), X_OK) != 0) return false;
    const bool folder = fs::is_directory(command.folder / file);
    errno = EISDIR;
    return !folder;
  };
  const fs::path program = command.arguments.front();
  if (program.has_parent_path()) return runnable(program);
  const auto own = command.environment.find("PATH");
  const char* path = own != command.environment.end() ? own->second.c_str() : std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "/bin:/usr/bin");
  for (std::string entry; std::getline(folders, entry, ':');) {
    if (runnable(entry / program)) return true;
  }
  return false;
}

Task command_task(const std::string& name, const std::string& variant, const std::string& precision,
                  std::string place, Command command) {
  const fs::path program = command.arguments.front();
  if (!can_run(command)) {
    throw InputError(fmt::format(
        "{}: cannot run {}: {}{}", place, printable(program.string()), std::strerror(errno),
        command.folder.empty() ? "" : "\n  hint: a command runs in its config's folder"));
  }
  return {.planned = {fmt::format("{}/{}/{}", name, variant, precision), name, variant, precision},
          .place = std::move(place),
          .command = std::move(command)};
}

Task parse_command_entry(const ConfigNode& entry, const fs::path& folder) {
  entry.allow_only({"name", "variant", "precision", "command", "env", "time", "output"});
  const auto label = [](const ConfigNode& node) {
    auto text = node.text();
    if (text.empty() || text.find('/') != std::string::npos) node.fail("expected a name with no /");
    return text;
  };
  const auto optional_label = [&](const char* key, const char* otherwise) {
    const auto node = entry.find(key);
    return node ? label(*node) : otherwise;
  };
  const auto precision = optional_label("precision", "default");
  auto command = parse_command(entry, folder, precision);
  return command_task(label(entry.at("name")), optional_label("variant", "command"), precision,
                      entry.place(), std::move(command));
}

Requests parse_config(const std::string& name, const SuiteSource& suite) {
  const auto built_in = kBuiltInConfigs.find(name);
  const bool is_file = fs::exists(name) && !fs::is_directory(name);
  if (!is_file && built_in == kBuiltInConfigs.end()) {
    throw InputError(fmt::format("{}: no such file, and no built-in config{}", printable(name),
                                 suggest(name.substr(0, 80), built_in_config_names())));
  }
  const auto json = parse_json(
      is_file ? read_file(name, kConfigLimitBytes) : std::string(built_in->second), name);
  const ConfigNode root(json, name);
  root.allow_only({"cases", "$schema"});
  // A pipe, such as /dev/stdin, has no folder of its own.
  const auto folder =
      fs::is_regular_file(name) && !name.starts_with("/dev/") ? fs::path(name).parent_path() : "";
  Requests requests;
  for (const auto& entry : root.at("cases").items()) {
    if (entry.find("command") || (entry.find("name") && !entry.find("workload"))) {
      requests.commands.push_back(parse_command_entry(entry, folder));
    } else {
      requests.sweeps.push_back(parse_sweep(entry, suite));
      requests.sweep_places.push_back(entry.place());
    }
  }
  return requests;
}

Requests gather(const RunOptions& options, const SuiteSource& suite) {
  Requests requests;
  if (!options.command.empty()) {
    if (options.config || options.suite)
      throw InputError("give either a config or suite, or -- PROGRAM");
    requests.commands.push_back(command_task(fs::path(options.command.front()).filename(),
                                             "command", "default", "the command",
                                             {.arguments = options.command}));
  } else if (options.suite && !options.config) {
    requests.sweeps = protocol::default_sweeps(suite());
    requests.sweep_places.assign(requests.sweeps.size(), options.suite->string());
  } else {
    requests = parse_config(options.config.value_or("quick"), suite);
  }
  for (const auto& assignment : options.params)
    protocol::override_param(requests.sweeps, assignment);
  return requests;
}

std::vector<Task> multiply_out(Requests requests) {
  std::vector<Task> tasks;
  for (std::size_t i = 0; i < requests.sweeps.size(); ++i) {
    const auto& sweep = requests.sweeps[i];
    const auto& place = requests.sweep_places[i];
    try {
      for (auto& planned : protocol::expand(sweep)) {
        const auto& parents =
            protocol::find_variant(*sweep.workload, planned.variant).parent_kernels;
        tasks.push_back({std::move(planned), place, std::nullopt, parents});
      }
      if (tasks.size() > protocol::kCaseLimit) {
        throw InputError(fmt::format("a run has at most {} cases", protocol::kCaseLimit));
      }
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("{}: {}\n  hint: split it into several runs", place, error.what()));
    }
  }
  std::ranges::move(requests.commands, std::back_inserter(tasks));
  return tasks;
}

/// Sweeps that overlap ask for one case, not two; two programs under one id are a mistake.
void drop_repeats(std::vector<Task>& tasks) {
  std::map<std::string, bool> is_command;
  std::erase_if(tasks, [&](const Task& task) {
    const auto [first, is_new] = is_command.emplace(task.planned.id, task.command.has_value());
    if (!is_new && (first->second || task.command)) {
      throw InputError(fmt::format(
          "{}: there is already a case {}\n  hint: give it another \"precision\" or \"variant\"",
          task.place, printable(task.planned.id)));
    }
    return !is_new;
  });
}

void select(std::vector<Task>& tasks, const RunOptions& options) {
  if (tasks.empty()) throw InputError("the suite has no cases");
  if (options.device == "cpu") {
    std::erase_if(tasks, [](const Task& task) {
      return task.planned.processor == Processor::gpu && !task.may_need_no_gpu();
    });
    if (tasks.empty()) throw InputError("--device cpu: none of these cases runs on the CPU");
  }
  if (!options.filter) return;
  const auto example = tasks.front().planned.id;
  const auto keeps = id_filter(options.filter);
  std::erase_if(tasks, [&](const Task& task) { return !keeps(task.planned.id); });
  if (tasks.empty()) {
    throw InputError(fmt::format("--filter {}: no case matches\n  hint: ids look like {}",
                                 *options.filter, printable(example)));
  }
}

}  // namespace

std::string fp64_twin(const protocol::PlannedCase& planned) {
  if (planned.adopted()) return planned.id;
  const std::size_t start = planned.workload.size() + planned.variant.size() + 2;
  return std::string(planned.id).replace(start, planned.precision.size(), "fp64");
}

std::vector<Task> plan_tasks(const RunOptions& options, const SuiteSource& suite) {
  auto tasks = multiply_out(gather(options, suite));
  drop_repeats(tasks);
  select(tasks, options);
  return tasks;
}

std::vector<std::string> built_in_config_names() {
  std::vector<std::string> names;
  names.reserve(kBuiltInConfigs.size());
  for (const auto& [name, text] : kBuiltInConfigs) names.push_back(name);
  return names;
}

}  // namespace kerf
