#include "harness/trace/names.hpp"

namespace kerf {

NameId Names::intern(std::string_view name) {
  if (const auto found = ids_.find(name); found != ids_.end()) return found->second;
  const auto id = static_cast<NameId>(names_.size());
  ids_.emplace(names_.emplace_back(name), id);
  return id;
}

std::string_view api_name(std::string_view traced_name) {
  for (auto at = traced_name.rfind('_'); at != traced_name.npos; at = traced_name.rfind('_')) {
    const auto suffix = traced_name.substr(at + 1);
    const bool is_version = suffix.size() > 1 && suffix.front() == 'v' &&
                            suffix.find_first_not_of("0123456789", 1) == suffix.npos;
    if (!is_version && suffix != "ptsz" && suffix != "ptds") break;
    traced_name = traced_name.substr(0, at);
  }
  return traced_name;
}

}  // namespace kerf
