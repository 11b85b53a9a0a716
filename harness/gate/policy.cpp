#include "harness/gate/policy.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "harness/runner/config_node.hpp"
#include "reports/files.hpp"
#include "reports/format.hpp"
#include "reports/json.hpp"
#include "reports/report_file.hpp"

namespace kerf {
namespace {

constexpr std::size_t kPolicyLimitBytes = std::size_t{1} << 20;

double fraction(const ConfigNode& percent) {
  const auto value = percent.scalar().value;
  if (std::holds_alternative<std::string>(value)) percent.fail("expected a number, as in 2.5");
  const double number = std::holds_alternative<double>(value)
                            ? std::get<double>(value)
                            : static_cast<double>(std::get<std::int64_t>(value));
  if (number < 0) percent.fail("expected a percentage of 0 or more");
  return number / 100;
}

std::string words(const ConfigNode& node) {
  auto text = node.text();
  if (text.empty()) node.fail("it is empty");
  return text;
}

/// `percent_key` is empty for rules that have no number.
std::vector<Rule> read_rules(const Json& json, const ConfigNode& root, const std::string& list,
                             const std::string& percent_key, std::vector<std::string> other_keys) {
  std::vector<Rule> rules;
  if (!root.find(list) || json[list] == Json::array()) return rules;
  if (!percent_key.empty()) other_keys.push_back(percent_key);
  for (const ConfigNode& entry : root.at(list).items()) {
    entry.allow_only(other_keys);
    Rule& rule = rules.emplace_back(Rule{.match = words(entry.at("match"))});
    if (!percent_key.empty()) rule.fraction = fraction(entry.at(percent_key));
    if (const auto reason = entry.find("reason")) rule.reason = words(*reason);
    if (const auto commit = entry.find("base_commit")) rule.base_commit = words(*commit);
  }
  return rules;
}

}  // namespace

double Policy::threshold_for(const std::string& id) const {
  const Rule* rule = find_rule(thresholds, id);
  return rule != nullptr ? rule->fraction : threshold;
}

const Rule* find_rule(const std::vector<Rule>& rules, const std::string& id,
                      const std::optional<std::string>& base_commit) {
  const auto found = std::find_if(rules.rbegin(), rules.rend(), [&](const Rule& rule) {
    return (rule.match == id || fnmatch(rule.match.c_str(), id.c_str(), 0) == 0) &&
           base_commit.value_or("").starts_with(rule.base_commit.value_or(""));
  });
  return found == rules.rend() ? nullptr : &*found;
}

Policy read_policy(const std::filesystem::path& path) {
  const Json json = parse_json(read_file(path, kPolicyLimitBytes), path);
  const ConfigNode root(json, path);
  root.allow_only({"threshold_percent", "inconclusive", "cases", "accepted", "removed", "$schema"});
  Policy policy{
      .thresholds = read_rules(json, root, "cases", "threshold_percent", {"match", "reason"}),
      .accepted = read_rules(json, root, "accepted", "percent", {"match", "reason", "base_commit"}),
      .removed = read_rules(json, root, "removed", "", {"match", "reason"})};
  if (const auto percent = root.find("threshold_percent")) policy.threshold = fraction(*percent);
  if (const auto node = root.find("inconclusive")) {
    const std::string choice = node->text();
    if (choice != "block" && choice != "pass") {
      node->fail("unknown value" + suggest(choice.substr(0, 80), {"block", "pass"}));
    }
    policy.inconclusive_blocks = choice == "block";
  }
  return policy;
}

}  // namespace kerf
