#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

namespace kerf {

using NameId = std::uint32_t;

/// Holds each distinct string once. Id 0 is the empty string.
class Names {
 public:
  Names() { intern(""); }
  Names(const Names&) = delete;
  Names& operator=(const Names&) = delete;

  NameId intern(std::string_view name);
  [[nodiscard]] const std::string& operator[](NameId id) const { return names_[id]; }
  [[nodiscard]] std::size_t size() const { return names_.size(); }

 private:
  // A deque never moves its strings, so the map's views stay valid.
  std::deque<std::string> names_;
  std::unordered_map<std::string_view, NameId> ids_;
};

/// The C++ spelling of a mangled name. Any other name is returned as it is.
std::string demangle(std::string_view name);

/// A CUDA call without the suffixes that tracers show: "cudaMemcpy" for "cudaMemcpy_ptds_v7000".
std::string_view api_name(std::string_view traced_name);

}  // namespace kerf
