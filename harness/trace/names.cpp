#include "harness/trace/names.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace kerf {

NameId Names::intern(std::string_view name) {
  if (const auto found = ids_.find(name); found != ids_.end()) return found->second;
  const auto id = static_cast<NameId>(names_.size());
  ids_.emplace(names_.emplace_back(name), id);
  return id;
}

std::string demangle(std::string_view name) {
  std::string text(name);
  // Without this check, a kernel called `f` would be demangled as the type float.
  if (!name.starts_with("_Z")) return text;
  const std::unique_ptr<char, void (*)(void*)> spelled(
      abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr), std::free);
  return spelled ? spelled.get() : text;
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
