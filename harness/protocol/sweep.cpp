#include "harness/protocol/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include "reports/error.hpp"
#include "reports/format.hpp"

namespace kerf::protocol {
namespace {

template <class Spec>
const Spec& find_named(const std::vector<Spec>& specs, const std::string& name,
                       const std::string& owner, const char* kind, std::vector<std::string> more) {
  const auto found = std::ranges::find(specs, name, &Spec::name);
  if (found != specs.end()) return *found;
  std::vector<std::string> names;
  names.reserve(specs.size() + more.size());
  for (const auto& spec : specs) names.push_back(spec.name);
  names.insert(names.end(), more.begin(), more.end());
  throw InputError(fmt::format("{} has no {} \"{}\"{}\n  hint: `kerf list` describes each one",
                               owner, kind, shorten(printable(name), 80),
                               suggest(name.substr(0, 80), names)));
}

std::string quoted(const std::string& name) { return '"' + name + '"'; }

template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

Scalar parse_value(const ParamSpec& param, const std::string& text) {
  if (param.type == ValueType::text) return {text};
  if (const auto integer = parse_whole<std::int64_t>(text)) return {*integer};
  if (const auto real = parse_whole<double>(text)) return {*real};
  if (text.starts_with("2^")) {
    if (const auto power = parse_whole<int>(text.substr(2))) return {std::ldexp(1.0, *power)};
  }
  return {text};
}

bool wanted(const std::vector<std::string>& asked, const std::string& name) {
  return asked.empty() || std::ranges::find(asked, name) != asked.end();
}

/// `param`, with the choices that any workload's parameter of its name has. Those of one workload
/// must not be refused because another lacks them.
ParamSpec with_all_choices(ParamSpec param, const std::vector<Sweep>& sweeps) {
  for (const auto& sweep : sweeps) {
    const auto& params = sweep.workload->params;
    const auto namesake = std::ranges::find(params, param.name, &ParamSpec::name);
    if (namesake == params.end()) continue;
    for (const auto& choice : namesake->choices) {
      if (!wanted(param.choices, choice)) param.choices.push_back(choice);
    }
  }
  return param;
}

/// Every combination of the named parameters' values.
std::vector<std::map<std::string, Scalar>> combinations(const Sweep& sweep) {
  auto axes = sweep.params;
  // A default that sweeps has to stand in the id, or its cases could not be told apart.
  for (const auto& param : sweep.workload->params) {
    if (param.defaults.size() > 1) axes.try_emplace(param.name, param.defaults);
  }
  std::vector<std::map<std::string, Scalar>> points(1);
  for (const auto& [name, values] : axes) {
    if (points.size() * values.size() > kCaseLimit) {
      throw InputError(fmt::format("the sweeps multiply to more than {} cases", kCaseLimit));
    }
    std::vector<std::map<std::string, Scalar>> extended;
    for (const auto& point : points) {
      for (const auto& value : values) extended.emplace_back(point)[name] = value;
    }
    points = std::move(extended);
  }
  return points;
}

}  // namespace

const ParamSpec& cache_param() {
  static const ParamSpec cache{.name = "cache",
                               .type = ValueType::text,
                               .defaults = {{"hot"}},
                               .summary = "cold empties the L2 cache before each invocation",
                               .choices = {"hot", "cold"}};
  return cache;
}

const WorkloadSpec& find_workload(const SuiteSpec& suite, const std::string& name) {
  return find_named(suite.workloads, name, "the suite", "workload", {});
}

const VariantSpec& find_variant(const WorkloadSpec& workload, const std::string& name) {
  return find_named(workload.variants, name, quoted(workload.name), "variant", {});
}

const ParamSpec& find_param(const WorkloadSpec& workload, const std::string& name) {
  if (name == cache_param().name) return cache_param();
  return find_named(workload.params, name, quoted(workload.name), "parameter",
                    {cache_param().name});
}

Scalar admit(const ParamSpec& param, const Scalar& value) {
  const auto* text = std::get_if<std::string>(&value.value);
  const auto shown = shorten(printable(to_string(value)), 80);
  if (param.type == ValueType::text) {
    if (text == nullptr) throw InputError(fmt::format("expected text, found the number {}", shown));
    if (!wanted(param.choices, *text)) {
      throw InputError(fmt::format("\"{}\" is not a value of {}{}", shown, param.name,
                                   suggest(shown, param.choices)));
    }
    return value;
  }
  const bool whole = param.type == ValueType::integer;
  if (text != nullptr) {
    throw InputError(fmt::format("expected {}, found the text \"{}\"",
                                 whole ? "an integer" : "a number", shown));
  }
  const auto* integer = std::get_if<std::int64_t>(&value.value);
  const double number =
      integer != nullptr ? static_cast<double>(*integer) : std::get<double>(value.value);
  if (!std::isfinite(number) || (whole && number != std::floor(number))) {
    throw InputError(
        fmt::format("expected {}, found {}", whole ? "an integer" : "a number", shown));
  }
  const double limit = whole ? 0x1p62 : INFINITY;
  if (const double min = param.min.value_or(-limit); number < min) {
    throw InputError(fmt::format("{} is too small: the least is {}", shown, min));
  }
  if (const double max = param.max.value_or(limit); number > max) {
    throw InputError(fmt::format("{} is too large: the most is {}", shown, max));
  }
  if (!whole) return {number};
  return {integer != nullptr ? *integer : static_cast<std::int64_t>(number)};
}

std::vector<Sweep> default_sweeps(const SuiteSpec& suite) {
  std::vector<Sweep> sweeps;
  for (const auto& workload : suite.workloads) {
    if (workload.by_default) sweeps.push_back({.workload = &workload});
  }
  return sweeps;
}

void override_param(std::vector<Sweep>& sweeps, const std::string& assignment) {
  try {
    const auto equals = assignment.find('=');
    if (equals == std::string::npos || equals + 1 == assignment.size()) {
      throw InputError("expected NAME=VALUE or NAME=VALUE,VALUE");
    }
    const auto name = assignment.substr(0, equals);
    std::vector<std::string> known;
    bool used = false;
    for (auto& sweep : sweeps) {
      auto params = sweep.workload->params;
      params.push_back(cache_param());
      for (const auto& param : params) {
        if (std::ranges::find(known, param.name) == known.end()) known.push_back(param.name);
        if (param.name != name) continue;
        used = true;
        auto& values = sweep.params[name] = {};
        std::istringstream list(assignment.substr(equals + 1));
        for (std::string text; std::getline(list, text, ',');) {
          const auto value = parse_value(param, text);
          admit(with_all_choices(param, sweeps), value);
          if (wanted(param.choices, text)) values.push_back(admit(param, value));
        }
      }
    }
    if (!used) throw InputError("no workload here has that parameter" + suggest(name, known));
  } catch (const InputError& error) {
    throw InputError(fmt::format("--param {}: {}", printable(assignment), error.what()));
  }
}

std::vector<PlannedCase> expand(const Sweep& sweep) {
  const auto& workload = *sweep.workload;
  std::vector<PlannedCase> cases;
  for (auto params : combinations(sweep)) {
    std::string named;
    for (const auto& [name, value] : params) named += fmt::format("/{}={}", name, to_string(value));
    params.try_emplace(cache_param().name, cache_param().defaults.front());
    for (const auto& param : workload.params) {
      if (!param.defaults.empty()) params.try_emplace(param.name, param.defaults.front());
    }
    for (const auto& variant : workload.variants) {
      for (const auto& precision : variant.precisions) {
        if (!wanted(sweep.variants, variant.name) || !wanted(sweep.precisions, precision)) continue;
        // An adopted Google Benchmark has neither a variant nor a precision, and keeps its name.
        auto id = variant.name.empty()
                      ? workload.name + named
                      : fmt::format("{}/{}/{}{}", workload.name, variant.name, precision, named);
        cases.push_back(
            {std::move(id), workload.name, variant.name, precision, variant.processor, params});
      }
    }
  }
  return cases;
}

}  // namespace kerf::protocol
