#include "harness/runner/suite_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "harness/runner/child.hpp"
#include "harness/runner/run.hpp"
#include "reports/error.hpp"
#include "reports/files.hpp"

namespace kerf {
namespace {

ChildOptions start_options(const std::filesystem::path& path, const protocol::Plan& plan,
                           double timeout_s) {
  return {.arguments = {std::filesystem::absolute(path), std::string(protocol::kServeFlag)},
          .input = protocol::encode(plan),
          .timeout_s = timeout_s};
}

std::string account_of(const ChildResult& result) {
  auto text = result.failure.empty() ? "exited early" : result.failure;
  return result.output_tail.empty() ? text : text + "; its output ends:\n" + result.output_tail;
}

}  // namespace

SuiteProgram::SuiteProgram(const std::optional<std::filesystem::path>& path, double timeout_s)
    : path_(path.value_or(installed_file("bin/kerf-workloads"))), timeout_s_(timeout_s) {
  std::optional<protocol::SuiteSpec> spec;
  auto options = start_options(path_, {}, timeout_s_);
  options.on_message = [&](std::string_view line) { spec = protocol::decode_message(line).suite; };
  const auto result = run_child(options);
  if (!spec) {
    throw InputError(fmt::format(
        "{}: it did not describe itself as a suite: it {}\n"
        "  hint: a suite links kerf::bench; time any other program with `kerf run -- PROGRAM`",
        path_.string(), account_of(result)));
  }
  spec_ = std::move(*spec);
}

void SuiteProgram::run(protocol::Plan plan, const std::map<std::string, std::string>& environment,
                       const SuiteListener& listener) const {
  bool started_once = false;
  do {
    bool ready = false;
    std::size_t finished = 0;
    bool stopped_itself = false;
    auto options = start_options(path_, plan, timeout_s_ + plan.max_time_s);
    options.environment = environment;
    options.on_idle = listener.on_idle;
    options.on_message = [&](std::string_view line) {
      const auto message = protocol::decode_message(line);
      if (message.ready) {
        ready = true;
        listener.on_ready(*message.ready);
      } else if (message.start) {
        listener.on_start(*message.start);
      } else if (message.outcome) {
        ++finished;
        stopped_itself = message.outcome->status == Status::failed;
        listener.on_outcome(*message.outcome);
      }
    };
    const auto result = run_child(options);
    if (!ready && !started_once) {
      throw InputError(fmt::format("{}: before its first case, it {}", path_.filename().string(),
                                   account_of(result)));
    }
    started_once = true;
    if (finished < plan.cases.size() && !stopped_itself) {
      listener.on_outcome(
          {plan.cases[finished++].id, Status::failed, "the suite " + account_of(result)});
    }
    plan.cases.erase(plan.cases.begin(),
                     plan.cases.begin() + static_cast<std::ptrdiff_t>(finished));
    plan.all_or_none = false;
  } while (!plan.cases.empty());
}

protocol::Ready SuiteProgram::probe(std::optional<int> device, bool wrap_device) const {
  protocol::Ready found;
  run({.pass = protocol::Pass::check, .device = device, .wrap_device = wrap_device}, {},
      {.on_ready = [&](const protocol::Ready& ready) { found = ready; }});
  return found;
}

bool is_kerf_suite(const std::filesystem::path& executable) {
  std::ifstream file(executable, std::ios::binary);
  std::string chunk(1 << 20, '\0');
  while (file.read(chunk.data(), std::ssize(chunk)) || file.gcount() > 0) {
    const std::string_view bytes(chunk.data(), file.gcount());
    if (bytes.find(protocol::kServeFlag) != std::string_view::npos) return true;
    if (file) file.seekg(-std::ssize(protocol::kServeFlag), std::ios::cur);
  }
  return false;
}

}  // namespace kerf
