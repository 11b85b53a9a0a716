#include <algorithm>
#include <kerf/registry.hpp>

namespace kerf {
namespace {

/// Names stand in a case's id, which must say which case it is.
template <class Items, class NameOf>
void require_new_name(const std::string& name, const Items& items, NameOf name_of) {
  if (name.empty() || name.find_first_of("/=") != std::string::npos) {
    throw std::invalid_argument("the name \"" + name + "\" is empty or holds / or =");
  }
  if (std::ranges::find(items, name, name_of) != items.end()) {
    throw std::invalid_argument("\"" + name + "\" is registered twice");
  }
}

template <class T>
const T& get(const std::map<std::string, ParamValue>& values, const std::string& name,
             const char* type) {
  const auto found = values.find(name);
  const T* value = found == values.end() ? nullptr : std::get_if<T>(&found->second);
  if (value == nullptr) {
    throw ParamError(name, std::string("the workload has no ") + type + " named \"" + name + '"');
  }
  return *value;
}

}  // namespace

std::int64_t Params::integer(const std::string& name) const {
  return get<std::int64_t>(values_, name, "integer");
}
double Params::real(const std::string& name) const { return get<double>(values_, name, "real"); }
const std::string& Params::text(const std::string& name) const {
  return get<std::string>(values_, name, "text");
}

Workload& Workload::integer(std::string name, const std::vector<std::int64_t>& defaults,
                            ParamInfo info) {
  return add(Param{
      std::move(name), ParamType::integer, {defaults.begin(), defaults.end()}, std::move(info)});
}

Workload& Workload::real(std::string name, const std::vector<double>& defaults, ParamInfo info) {
  return add(
      Param{std::move(name), ParamType::real, {defaults.begin(), defaults.end()}, std::move(info)});
}

Workload& Workload::text(std::string name, const std::vector<std::string>& defaults,
                         ParamInfo info) {
  return add(
      Param{std::move(name), ParamType::text, {defaults.begin(), defaults.end()}, std::move(info)});
}

Workload& Workload::resolve(std::function<void(Params&)> resolver) {
  resolver_ = std::move(resolver);
  return *this;
}

Workload& Workload::add(Param param) {
  if (param.name == "cache") throw std::invalid_argument("the parameter \"cache\" is kerf's own");
  require_new_name(param.name, params_, &Param::name);
  params_.push_back(std::move(param));
  return *this;
}

Workload& Workload::add(Variant variant) {
  require_new_name(variant.info.name, variants_, [](const Variant& v) { return v.info.name; });
  variants_.push_back(std::move(variant));
  return *this;
}

Workload& Registry::add(std::string name, std::string summary) {
  require_new_name(name, workloads_, &Workload::name);
  return workloads_.emplace_back(std::move(name), std::move(summary));
}

}  // namespace kerf
