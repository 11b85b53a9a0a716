#include "reports/tables/precision_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <set>

#include "reports/format.hpp"
#include "reports/interval.hpp"
#include "reports/tables/bound.hpp"
#include "reports/tables/marks.hpp"
#include "reports/tables/method.hpp"

namespace kerf {
namespace {

using Figure = std::optional<double>;
using Cells = std::vector<std::string>;

std::string exact(const Figure& value) { return value ? fmt::format("{}", *value) : ""; }

std::string format_ratio(double ratio) {
  return fmt::format("{:.{}f}", ratio, ratio >= 100 ? 0 : ratio >= 10 ? 1 : ratio >= 0.1 ? 2 : 4);
}

void append(Table& table, Column column, const Cells& cells) {
  table.columns.push_back(std::move(column));
  table.rows.resize(cells.size());
  for (std::size_t r = 0; r < cells.size(); ++r) table.rows[r].push_back(cells[r]);
}

/// Builds both tables a column at a time.
class TableBuilder {
 public:
  TableBuilder(const PrecisionRows& rows, double most_error) : rows_(rows) {
    add_names();
    for (const auto& precision : rows_.precisions) add_time(precision);
    for (const auto& precision : rows_.precisions) {
      if (precision != kReferencePrecision) add_speed_and_error(precision);
    }
    for (const auto& precision : rows_.precisions) {
      if (rows_.compares_devices) add_device_speed(precision);
    }
    add_marks(most_error);
    for (const auto& precision : rows_.precisions) add_bound(precision);
    for (const auto& precision : rows_.precisions) add_memory(precision);
    for (const auto& precision : rows_.precisions) add_iterations(precision);
    add_method();
  }

  PrecisionTable take() && { return std::move(result_); }

 private:
  using CellOf = std::function<std::string(const PrecisionRow&)>;
  using FigureOf = std::function<Figure(const CaseResult&)>;

  [[nodiscard]] Cells cells(const CellOf& cell_of) const {
    Cells column(rows_.rows.size());
    std::ranges::transform(rows_.rows, column.begin(), cell_of);
    return column;
  }

  void show(const std::string& title, Align align, const CellOf& cell_of) {
    Cells column = cells(cell_of);
    if (std::ranges::all_of(column, &std::string::empty)) return;
    if (align == Align::right) std::ranges::replace(column, std::string(), std::string("-"));
    append(result_.table, {title, align}, column);
  }

  void store(const std::string& name, Align align, const CellOf& cell_of) {
    append(result_.data, {name, align}, cells(cell_of));
  }

  /// A figure of one precision's case. With no `format` it goes into the data alone.
  void add_figure(const std::string& precision, const std::string& name, const FigureOf& figure_of,
                  const std::string& title = {}, std::string (*format)(double) = nullptr) {
    const auto figure = [&](const PrecisionRow& row) {
      const CaseResult* result = row.find(precision);
      return result != nullptr ? figure_of(*result) : std::nullopt;
    };
    store(precision + '_' + name, Align::right,
          [&](const auto& row) { return exact(figure(row)); });
    if (format == nullptr) return;
    show(precision + ' ' + title, Align::right,
         [&](const auto& row) { return figure(row) ? format(*figure(row)) : ""; });
  }

  void add_speedup(const std::string& precision, const std::string& name, const std::string& title,
                   const std::function<const CaseResult*(const PrecisionRow&)>& base_of) {
    const auto with_ratio = [&](std::string (*cell)(double, ConfidenceInterval)) {
      return [&, cell](const PrecisionRow& row) {
        const CaseResult* base = base_of(row);
        const CaseResult* result = row.find(precision);
        if (!has_time(base) || !has_time(result)) return std::string();
        const TimeRatio ratio(*base->time_ns, *result->time_ns);
        return cell(ratio.value(), ratio.interval());
      };
    };
    const auto prefix = precision + '_' + name;
    store(prefix, Align::right,
          with_ratio([](double value, ConfidenceInterval) { return exact(value); }));
    store(prefix + "_low", Align::right,
          with_ratio([](double, ConfidenceInterval in) { return exact(in.low); }));
    store(prefix + "_high", Align::right,
          with_ratio([](double, ConfidenceInterval in) { return exact(in.high); }));
    show(precision + ' ' + title, Align::right, with_ratio([](double value, ConfidenceInterval in) {
           return fmt::format("{}x ({}-{})", format_ratio(value), format_ratio(in.low),
                              format_ratio(in.high));
         }));
  }

  void add_names() {
    store("case", Align::left, &PrecisionRow::name);
    store("device", Align::left, &PrecisionRow::device);
    append(result_.table, {"Case"}, cells([&](const PrecisionRow& row) {
             if (rows_.compares_devices) return row.name;
             const auto& variant = row.cases.begin()->second->variant;
             return fmt::format("{}{}", row.name, processor_suffix(row.processor, variant));
           }));
    if (rows_.compares_devices) append(result_.table, {"Device"}, cells(&PrecisionRow::device));
    result_.key_columns = result_.table.columns.size();
  }

  void add_time(const std::string& precision) {
    const auto time = [](const CaseResult& result) {
      return has_time(&result) ? Figure(result.time_ns->median) : std::nullopt;
    };
    add_figure(precision, "time_ns", time, "time", format_duration);
  }

  void add_speed_and_error(const std::string& precision) {
    add_speedup(precision, "speedup", "speed-up",
                [](const PrecisionRow& row) { return row.find(kReferencePrecision); });
    const auto error = [](Figure Accuracy::*norm) {
      return
          [norm](const CaseResult& result) { return result.accuracy.value_or(Accuracy{}).*norm; };
    };
    add_figure(precision, "error_relative_l2", error(&Accuracy::relative_l2), "error",
               [](double value) { return value == 0 ? "0" : fmt::format("{:.1e}", value); });
    add_figure(precision, "error_median_abs", error(&Accuracy::median_abs));
    add_figure(precision, "error_max_abs", error(&Accuracy::max_abs));
  }

  void add_device_speed(const std::string& precision) {
    add_speedup(precision, "device_speedup", "vs first device", [&](const PrecisionRow& row) {
      return row.first_device_row ? rows_.rows[*row.first_device_row].find(precision) : nullptr;
    });
  }

  void add_bound(const std::string& precision) {
    const auto with_bound = [&](std::string (*cell)(const Bound&)) {
      return [&, cell](const PrecisionRow& row) {
        const CaseResult* result = row.find(precision);
        const auto bound =
            result != nullptr ? bound_of(*result, row.report->ceilings) : std::nullopt;
        return bound ? cell(*bound) : "";
      };
    };
    store(precision + "_bound", Align::left,
          with_bound([](const Bound& bound) { return std::string(bound.name); }));
    store(precision + "_bound_share", Align::right,
          with_bound([](const Bound& bound) { return exact(bound.share); }));
    show(precision + " bound", Align::right, with_bound([](const Bound& bound) {
           return fmt::format("{} {}", bound.name, format_percent(bound.share));
         }));
  }

  void add_memory(const std::string& precision) {
    add_figure(precision, "peak_device_bytes", &CaseResult::peak_device_bytes, "memory",
               format_bytes);
  }

  void add_iterations(const std::string& precision) {
    const auto iterations = [](const CaseResult& result) {
      return scalar_output(result, "iterations");
    };
    const auto time_for_each = [&](const CaseResult& result) {
      const bool is_known = has_time(&result) && iterations(result) > 0;
      return is_known ? Figure(result.time_ns->median / *iterations(result)) : std::nullopt;
    };
    add_figure(precision, "iterations", iterations);
    add_figure(precision, "iteration_ns", time_for_each);
    show(precision + " iterations", Align::right, [&](const PrecisionRow& row) {
      const CaseResult* result = row.find(precision);
      if (result == nullptr) return std::string();
      const Figure each_ns = time_for_each(*result);
      return exact(iterations(*result)) + (each_ns ? " x " + format_duration(*each_ns) : "");
    });
  }

  void add_marks(double most_error) {
    std::set<std::string> explained;
    show("Marks", Align::left, [&](const PrecisionRow& row) {
      Cells labels;
      for (const Mark& mark : marks_of(rows_, row, most_error)) {
        if (std::ranges::find(labels, mark.label) == labels.end()) labels.push_back(mark.label);
        const auto place = rows_.compares_devices ? row.name + " on " + row.device : row.name;
        auto footnote =
            fmt::format("{}{}: {}{}", mark.label, mark.is_particular ? ", " + place : "",
                        mark.reason, mark.reason.ends_with('.') ? "" : ".");
        if (explained.insert(footnote).second) result_.footnotes.push_back(std::move(footnote));
      }
      return fmt::to_string(fmt::join(labels, ", "));
    });
    store("marks", Align::left, [&](const PrecisionRow& row) {
      Cells reasons;
      for (const Mark& mark : marks_of(rows_, row, most_error)) {
        reasons.push_back(mark.label + ": " + mark.reason);
      }
      return fmt::to_string(fmt::join(reasons, " | "));
    });
  }

  void add_method() {
    for (const auto& precision : rows_.precisions) {
      add_figure(precision, "processes", [](const CaseResult& result) {
        return result.time_ns ? Figure(result.time_ns->process_medians.size()) : std::nullopt;
      });
      add_figure(precision, "samples", [](const CaseResult& result) {
        return result.time_ns ? Figure(result.time_ns->samples) : std::nullopt;
      });
    }
    std::map<const RunReport*, std::string> setups;
    store("setup", Align::left, [&](const PrecisionRow& row) {
      auto& setup = setups[row.report];
      return setup.empty() ? setup = describe_setup(*row.report) : setup;
    });
    result_.method = method_of(rows_);
  }

  const PrecisionRows& rows_;
  PrecisionTable result_;
};

}  // namespace

PrecisionTable precision_table(std::span<const NamedReport> reports, double most_error) {
  return TableBuilder(precision_rows(reports), most_error).take();
}

}  // namespace kerf
