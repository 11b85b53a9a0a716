#include "harness/protocol/messages.hpp"

#include <fmt/format.h>

#include "reports/json.hpp"

namespace kerf::protocol {

KERF_JSON_ENUM(ValueType, "integer", "real", "text")
KERF_JSON_ENUM(Pass, "describe", "check", "time", "trace", "count", "once")
KERF_JSON_RECORD(ParamSpec, name, type, defaults, summary, min, max, choices)
KERF_JSON_RECORD(VariantSpec, name, summary, processor, precisions, parent_kernels)
KERF_JSON_RECORD(WorkloadSpec, name, summary, by_default, params, variants)
KERF_JSON_RECORD(SuiteSpec, version, build, workloads)
KERF_JSON_RECORD(PlannedCase, id, workload, variant, precision, processor, params)
KERF_JSON_RECORD(Plan, pass, device, wrap_device, max_time_s, answer_folder, all_or_none, cases)
KERF_JSON_RECORD(Refusal, id, param, problem)
KERF_JSON_RECORD(GpuAddress, pci_bus_id, uuid)
KERF_JSON_RECORD(Ready, machine, no_gpu, gpu, params, refusals)
KERF_JSON_RECORD(DeclaredWork, flops, bytes, units, unit)
KERF_JSON_RECORD(AnswerFile, path, of_values, note)
KERF_JSON_RECORD(Outcome, id, status, reason, skip_cause, time_ns, conditions, work, check, answer,
                 outputs)
KERF_JSON_RECORD(Message, suite, ready, start, outcome)

namespace {

std::string line_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::optional<int> parse_device(const std::string& text) {
  if (text == "cpu") return std::nullopt;
  if (text.empty() || text.size() > 4 ||
      text.find_first_not_of("0123456789") != std::string::npos) {
    throw InputError("--device: expected cpu or the index of a GPU, found " + text);
  }
  return std::stoi(text);
}

std::string wrong_answer(const CheckResult& check) {
  if (!check.error) return "wrong answer: it holds a NaN or an infinity, or has the wrong length";
  return fmt::format("wrong answer: the error is {:.3g}, and {:.3g} is allowed", *check.error,
                     check.tolerance);
}

std::string encode(const Plan& plan) { return line_of(plan); }
std::string encode(const Message& message) { return line_of(message); }

Plan decode_plan(std::string_view text) { return Json::parse(text).get<Plan>(); }

Message decode_message(std::string_view line) {
  const auto json = Json::parse(line);
  if (const auto suite = json.find("suite"); suite != json.end() && suite->is_object()) {
    if (const int version = suite->value("version", 0); version > kVersion) {
      throw InputError(
          fmt::format("the suite was built with a newer kerf (protocol {}; this kerf speaks {})\n"
                      "  hint: run it with the kerf that it was built with",
                      version, kVersion));
    }
  }
  return json.get<Message>();
}

}  // namespace kerf::protocol
