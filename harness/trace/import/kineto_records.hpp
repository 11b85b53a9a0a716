#pragma once

#include <string>
#include <string_view>

#include "harness/trace/import/kineto_events.hpp"
#include "harness/trace/import/trace_builder.hpp"

namespace kerf::import {

/// Gives Kineto's events and top-level fields their meaning. A file is one process.
class KinetoRecords {
 public:
  KinetoRecords();

  void add(const KinetoEvent& event);
  /// Whether `set_field` has a use for this top-level key.
  static bool wants(std::string_view key);
  void set_field(std::string_view key, const std::string& json);
  Trace finish() &&;

 private:
  void add_op(const KinetoEvent& event, Interval time);

  TraceBuilder builder_;
  std::int64_t epoch_ns_ = 0;
  bool has_counter_ranges_ = false;
};

}  // namespace kerf::import
