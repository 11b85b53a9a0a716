#include "harness/runner/config_node.hpp"

#include <fmt/format.h>

#include "reports/format.hpp"
#include "reports/json.hpp"

namespace kerf {

void ConfigNode::fail(const std::string& problem) const {
  throw InputError(fmt::format("{}: {}", place(), problem));
}

void ConfigNode::require(bool holds, const char* expected) const {
  if (!holds) fail(fmt::format("expected {}, found {}", expected, shorten(json_->dump(), 60)));
}

ConfigNode ConfigNode::child(const Json& json, const std::string& step) const {
  ConfigNode node(json, file_);
  node.path_ =
      path_ + (path_.empty() || step.starts_with('[') ? "" : ".") + shorten(printable(step), 80);
  return node;
}

bool ConfigNode::is_object() const { return json_->is_object(); }

std::vector<std::string> ConfigNode::keys() const {
  require(is_object(), "an object");
  std::vector<std::string> names;
  for (const auto& item : json_->items()) names.push_back(item.key());
  return names;
}

void ConfigNode::allow_only(const std::vector<std::string>& known_keys) const {
  for (const auto& key : keys()) {
    if (std::ranges::count(known_keys, key) == 0) {
      at(key).fail("unknown key" + suggest(key.substr(0, 80), known_keys));
    }
  }
}

std::optional<ConfigNode> ConfigNode::find(const std::string& key) const {
  require(is_object(), "an object");
  const auto found = json_->find(key);
  return found == json_->end() ? std::nullopt : std::optional(child(*found, key));
}

ConfigNode ConfigNode::at(const std::string& key) const {
  const auto found = find(key);
  if (!found) fail(fmt::format("the key \"{}\" is missing", key));
  return *found;
}

std::vector<ConfigNode> ConfigNode::items() const {
  require(json_->is_array() && !json_->empty(), "a list of one or more");
  std::vector<ConfigNode> nodes;
  for (const auto& item : *json_) nodes.push_back(child(item, fmt::format("[{}]", nodes.size())));
  return nodes;
}

std::vector<ConfigNode> ConfigNode::one_or_more() const {
  return json_->is_array() ? items() : std::vector{*this};
}

std::string ConfigNode::text() const {
  require(json_->is_string(), "text in quotes");
  auto value = json_->get<std::string>();
  require(value.find('\0') == std::string::npos, "text with no NUL");
  return value;
}

Scalar ConfigNode::scalar() const {
  require(json_->is_string() || json_->is_number(), "a number or text");
  if (json_->is_string()) return {text()};
  // Past int64 it would wrap around; as a real it is refused for its size.
  if (json_->is_number_unsigned() && json_->get<double>() >= 0x1p63) return {json_->get<double>()};
  return json_->get<Scalar>();
}

}  // namespace kerf
