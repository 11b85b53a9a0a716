#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "harness/analysis/device_view.hpp"

namespace kerf {

/// The names of one report's kernels, by the name in the trace.
class KernelNames {
 public:
  struct Name {
    std::string brief;
    std::string full;
  };

  /// Of the views' operations and of the launches that the scopes' traces counted.
  KernelNames(std::span<const DeviceView> views, std::span<const Scope> scopes);
  [[nodiscard]] const Name& operator[](const std::string& traced) const {
    return names_.at(traced);
  }

 private:
  std::map<std::string, Name> names_;
};

/// Equal for the operations that are reported under one name.
using OpLabel = std::uint64_t;
OpLabel label_of(const GpuOp* op);

/// Words for the places in one view.
class Places {
 public:
  Places(const DeviceView& view, const KernelNames& kernels);

  /// False for a range around the whole view, which tells no part of it from another.
  [[nodiscard]] bool is_telling(PathId path) const;
  [[nodiscard]] std::string range(PathId path) const;
  [[nodiscard]] std::string operation(const GpuOp& op) const;
  /// Either may be null.
  [[nodiscard]] std::string between(const GpuOp* before, const GpuOp* after) const;
  [[nodiscard]] std::string function(NameId name) const;

 private:
  const DeviceView& view_;
  const KernelNames& kernels_;
  PathId enclosing_ = kNoRange;
  std::int64_t span_ns_;
};

}  // namespace kerf
