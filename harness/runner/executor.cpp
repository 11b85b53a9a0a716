#include "harness/runner/executor.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <utility>

#include "harness/monitor/gpu_monitor.hpp"
#include "harness/runner/child.hpp"
#include "reports/format.hpp"

namespace kerf {

namespace fs = std::filesystem;

namespace {

std::optional<std::string> commit_at(const fs::path& folder) {
  try {
    const auto git = run_child({.arguments = {"git", "--no-optional-locks", "describe", "--always",
                                              "--dirty", "--abbrev=40", "--exclude=*"},
                                .folder = folder,
                                .timeout_s = 30});
    if (git.failure.empty()) return git.output_tail.substr(git.output_tail.rfind('\n') + 1);
  } catch (const InputError&) {
    // Without git there is no commit to name.
  }
  return std::nullopt;
}

/// Keeps this shard's tasks. The precisions of a case stay together, to be compared.
Shard keep_shard(std::vector<Task>& tasks, const ShardPlace& place) {
  Shard shard{place.index, place.count};
  std::map<std::string, int> family_numbers;
  for (const auto& task : tasks) {
    shard.all_cases.push_back(task.planned.id);
    family_numbers.emplace(fp64_twin(task.planned), family_numbers.size());
  }
  std::erase_if(tasks, [&](const Task& task) {
    return family_numbers.at(fp64_twin(task.planned)) % place.count != place.index;
  });
  return shard;
}

std::string digest_of(const std::vector<Task>& tasks, const Build& build) {
  std::string text =
      fmt::format("{} {}", build.compiler.value_or(""), build.fast_math.value_or(false));
  for (const auto& task : tasks) {
    text += '\n' + task.planned.id;
    for (const auto& [name, value] : task.planned.params)
      text += fmt::format(" {}={}", name, to_string(value));
    if (const auto& command = task.command) {
      text += fmt::format("\n{}\n{} {} {}", fmt::join(command->arguments, "\n"),
                          command->printed.value_or(""), command->printed_unit_ns,
                          command->range.value_or(""));
      for (const auto& [name, value] : command->environment)
        text += fmt::format(" {}={}", name, value);
    }
  }
  boost::crc_32_type crc;
  crc.process_bytes(text.data(), text.size());
  return fmt::format("{:08x}", crc.checksum());
}

Ledger open_ledger(const RunOptions& options, std::vector<Task>& tasks,
                   const std::optional<SuiteProgram>& suite) {
  RunReport head{.created = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
                 .commit = options.commit,
                 .complete = false,
                 .filter = options.filter};
  if (suite) head.build = suite->spec().build;
  if (!head.commit)
    head.commit = commit_at(suite ? suite->path().parent_path() : tasks.front().command->folder);
  head.plan_digest = digest_of(tasks, head.build);
  if (options.shard) head.shard = keep_shard(tasks, *options.shard);
  return {std::move(head), tasks};
}

}  // namespace

Executor::Executor(RunOptions options, Run::Progress progress)
    : options_(std::move(options)),
      progress_(std::move(progress)),
      tasks_(
          plan_tasks(options_, [this]() -> const protocol::SuiteSpec& { return suite().spec(); })),
      ledger_(open_ledger(options_, tasks_, suite_)) {
  if (options_.device) protocol::parse_device(*options_.device);
}

const SuiteProgram& Executor::suite() {
  if (!suite_) suite_.emplace(options_.suite, options_.timeout_s);
  return *suite_;
}

std::vector<fs::path> Executor::inputs() const {
  std::vector<fs::path> files;
  if (options_.config) files.emplace_back(*options_.config);
  if (suite_) files.push_back(suite_->path());
  for (const auto& task : tasks_) {
    if (!task.command) continue;
    files.push_back(task.command->output);
    for (const auto& argument : task.command->arguments)
      files.push_back(task.command->folder / argument);
  }
  return files;
}

Tasks Executor::select(const Run::Only& only) const {
  Tasks chosen;
  for (const auto& task : tasks_) {
    if (ledger_.sound(task.planned.id) && (!only || only->contains(task.planned.id)))
      chosen.push_back(&task);
  }
  return chosen;
}

protocol::Plan Executor::new_plan(protocol::Pass pass) const {
  return {.pass = pass,
          .device = options_.device ? protocol::parse_device(*options_.device)
                                    : options_.shard.value_or(ShardPlace{}).local_rank,
          .wrap_device = !options_.device,
          .max_time_s = options_.max_time_s};
}

void Executor::announce(const std::string& id) {
  ledger_.save_if_due();
  if (progress_) progress_(id);
}

void Executor::take(const protocol::Ready& ready) {
  if (ready.no_gpu && options_.device) {
    throw InputError(fmt::format(
        "--device {}: {}\n  hint: `kerf doctor` says what works here; --device cpu needs no GPU",
        *options_.device, *ready.no_gpu));
  }
  auto& report = ledger_.report();
  if (ready.no_gpu && report.machine.gpu)
    throw InputError("the GPU has stopped working: " + *ready.no_gpu);
  require_same_setting({.machine = ready.machine}, "this process", {.machine = report.machine},
                       "the run so far");
  if (ready.machine.gpu || !report.machine.gpu) report.machine = ready.machine;
  met_machine_ = met_machine_ || ready.machine.gpu || ready.no_gpu || options_.device == "cpu";
  // A CPU-only build of kerf cannot see a GPU that a program may well use.
  const bool surely_cpu = options_.device == "cpu" || (ready.no_gpu && !ready.machine.driver);
  for (auto& result : report.cases) {
    if (surely_cpu && result.processor == Processor::unknown) result.processor = Processor::cpu;
  }
  if (ready.gpu) gpu_ = ready.gpu;
  for (const auto& [id, params] : ready.params) ledger_[id].params = params;
}

void Executor::refuse(const std::vector<protocol::Refusal>& refusals) const {
  const auto& [id, param, problem] = refusals.front();
  const auto task =
      std::ranges::find_if(tasks_, [&id = id](const Task& t) { return t.planned.id == id; });
  throw InputError(
      fmt::format("{}{}: {}: {}{}", task->place, param.empty() ? "" : ".params." + param,
                  printable(id), problem,
                  refusals.size() == 1
                      ? ""
                      : fmt::format("\n  {} more cases are refused too", refusals.size() - 1)));
}

std::map<std::string, std::string> Executor::program_environment() const {
  if (options_.device == "cpu") return {{"CUDA_VISIBLE_DEVICES", ""}};
  // Unless a device was chosen, a program may use as many as it likes.
  if (!gpu_ || (!options_.device && !options_.shard)) return {};
  return {{"CUDA_VISIBLE_DEVICES", gpu_->uuid}};
}

std::optional<Conditions> Executor::idle_conditions() const {
  if (!gpu_) return std::nullopt;
  Conditions seen;
  GpuMonitor(gpu_->pci_bus_id).observe(seen, 0);
  // The clocks of an idle GPU say nothing of those that the program will get.
  return Conditions{.shared = seen.shared};
}

void Executor::meet_machine() {
  if (met_machine_) return;
  const auto plan = new_plan(protocol::Pass::check);
  take(suite().probe(plan.device, plan.wrap_device));
}

void Executor::run_suite(protocol::Plan plan, const Tasks& tasks,
                         const std::map<std::string, std::string>& environment,
                         const std::function<void(const protocol::Outcome&)>& on_outcome) {
  for (const auto* task : tasks) {
    if (!task->command) plan.cases.push_back(task->planned);
  }
  if (plan.cases.empty()) return;
  const auto on_gpu = [](const protocol::PlannedCase& planned) {
    return planned.processor == Processor::gpu;
  };
  if (!options_.device && std::ranges::none_of(plan.cases, on_gpu)) plan.device.reset();
  plan.all_or_none = !sizes_checked_;
  const auto on_ready = [&](const protocol::Ready& ready) {
    take(ready);
    if (!std::exchange(sizes_checked_, true) && !ready.refusals.empty()) refuse(ready.refusals);
  };
  suite().run(std::move(plan), options_.device == "cpu" ? program_environment() : environment,
              {.on_ready = on_ready,
               .on_start = [&](const std::string& id) { announce(id); },
               .on_outcome = on_outcome,
               .on_idle = [&] { ledger_.save_if_due(); }});
}

void Executor::run_commands(const Tasks& tasks, const std::function<void(const Task&)>& run) {
  for (const auto* task : tasks) {
    if (!task->command) continue;
    meet_machine();
    announce(task->planned.id);
    run(*task);
    ledger_.save();
  }
}

}  // namespace kerf
