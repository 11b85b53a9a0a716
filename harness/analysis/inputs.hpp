#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/analysis/device_view.hpp"

namespace kerf {

/// Several traces indexed, and limited to a range if one is named.
class Inputs {
 public:
  Inputs(std::span<const Trace> traces, const std::optional<std::string>& range) {
    for (const Trace& trace : traces) {
      Scope scope{&indexes_.emplace_back(trace), indexes_.size() - 1};
      if (range) scope.ranges = scope.index->tree().find(*range);
      if (!range || !scope.ranges.empty()) scopes_.push_back(std::move(scope));
    }
  }

  [[nodiscard]] const std::deque<TraceIndex>& indexes() const { return indexes_; }
  /// Of the traces that have the range.
  [[nodiscard]] std::span<const Scope> scopes() const { return scopes_; }

 private:
  std::deque<TraceIndex> indexes_;
  std::vector<Scope> scopes_;
};

}  // namespace kerf
