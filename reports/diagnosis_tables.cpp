#include "reports/diagnosis_tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/format.hpp"

namespace kerf {
namespace {

using Cell = std::optional<std::string>;

/// Empty where there is no value.
template <class T, class Format>
Cell cell(const std::optional<T>& value, const Format& format) {
  return value ? Cell(format(*value)) : std::nullopt;
}

std::vector<std::pair<const char*, Cell>> kernel_cells(const KernelSummary& kernel, double all_ns) {
  const Counters counters = kernel.counters.value_or(Counters{});
  const auto dram = [&](double read) {
    return format_bytes(read + counters.dram_write_bytes.value_or(0));
  };
  return {{"kernel", kernel.name},
          {"count", std::to_string(kernel.count)},
          {"time", format_duration(kernel.time_ns)},
          {"share", format_share(kernel.time_ns, all_ns)},
          {"regs", cell(kernel.registers, [](int count) { return std::to_string(count); })},
          {"local", cell(kernel.local_bytes, format_bytes)},
          {"waves", cell(kernel.waves, [](double waves) { return fmt::format("{:.2f}", waves); })},
          {"occupancy", cell(kernel.occupancy.theoretical, format_percent)},
          {"achieved", cell(kernel.occupancy.achieved, format_percent)},
          {"lanes", cell(counters.active_lanes, [](double n) { return fmt::format("{:.1f}", n); })},
          {"DRAM each", cell(counters.dram_read_bytes, dram)}};
}

std::vector<std::string> transfer_row(const char* name, std::span<const Timeline> timelines,
                                      Transfer Transfers::*direction) {
  Transfer sum;
  double bytes = 0;
  double pageable = 0;
  bool sized = true;
  bool memory_known = true;
  for (const Timeline& timeline : timelines) {
    const Transfer& part = timeline.transfers.*direction;
    if (part.count == 0) continue;
    sum.count += part.count;
    sum.time_ns += part.time_ns;
    sum.exposed_ns += part.exposed_ns;
    sized = sized && part.bytes;
    memory_known = memory_known && part.pageable_share;
    bytes += part.bytes.value_or(0);
    pageable += part.bytes.value_or(0) * part.pageable_share.value_or(0);
  }
  if (sum.count == 0) return {};
  return {name,
          std::to_string(sum.count),
          sized ? format_bytes(bytes) : "-",
          format_duration(sum.time_ns),
          sized && sum.time_ns > 0 ? format_si(bytes * 1e9 / sum.time_ns, "B/s") : "-",
          memory_known ? format_share(pageable, bytes) : "-",
          format_duration(sum.exposed_ns)};
}

void add_figures(Table& table, std::initializer_list<const char*> titles) {
  for (const char* title : titles) table.columns.push_back({title, Align::right});
}

}  // namespace

Table kernel_table(std::span<const KernelSummary> kernels, std::size_t most_rows) {
  const std::int64_t all_ns = kernel_time_ns(kernels);
  std::vector<std::vector<std::pair<const char*, Cell>>> rows;
  for (const KernelSummary& kernel : kernels.first(std::min(most_rows, kernels.size()))) {
    rows.push_back(kernel_cells(kernel, all_ns));
  }
  Table table;
  table.rows.resize(rows.size());
  for (std::size_t c = 0; !rows.empty() && c < rows.front().size(); ++c) {
    if (std::ranges::none_of(rows, [&](const auto& row) { return row[c].second.has_value(); }))
      continue;
    table.columns.push_back({rows.front()[c].first, c == 0 ? Align::left : Align::right});
    for (std::size_t r = 0; r < rows.size(); ++r)
      table.rows[r].push_back(rows[r][c].second.value_or("-"));
  }
  if (!rows.empty() && rows.size() < kernels.size()) {
    table.columns.front().title = fmt::format("top {} of {} kernels", rows.size(), kernels.size());
  }
  return table;
}

Table transfer_table(std::span<const Timeline> timelines) {
  Table table{{{"copies"}},
              {transfer_row("to the device", timelines, &Transfers::h2d),
               transfer_row("to the host", timelines, &Transfers::d2h),
               transfer_row("within the device", timelines, &Transfers::d2d),
               transfer_row("between devices", timelines, &Transfers::p2p)}};
  add_figures(table, {"count", "size", "time", "rate", "pageable", "not hidden"});
  std::erase_if(table.rows, [](const auto& row) { return row.empty(); });
  return table;
}

Table timeline_table(const Diagnosis& diagnosis) {
  Table table{{{"timeline"}}};
  add_figures(table, {"span", "busy", "idle"});
  table.columns.push_back({"idle for"});
  const auto add = [&](const Timeline& timeline) -> std::vector<std::string>& {
    return table.rows.emplace_back(
        std::vector{timeline_name(diagnosis, timeline), format_duration(timeline.span_ns),
                    format_share(timeline.busy_ns, timeline.span_ns),
                    format_share(timeline.idle_ns, timeline.span_ns), main_causes(timeline, 2)});
  };
  if (diagnosis.ranks.empty()) {
    for (const Timeline& timeline : diagnosis.timelines) add(timeline);
    return table;
  }
  add_figures(table, {"own GPU work", "load", "waits"});
  auto ranks = diagnosis.ranks;
  std::ranges::stable_sort(ranks, {}, &RankLoad::waiting_ns);
  for (const RankLoad& load : ranks) {
    auto& row = add(diagnosis.timelines.at(load.timeline));
    if (load.rank) row.front() = fmt::format("rank {}", *load.rank);
    if (load.slowest) row.front() += ", slowest";
    row.insert(row.end(), {format_duration(load.gpu_ns), format_duration(load.load_ns),
                           format_duration(load.waiting_ns)});
  }
  return table;
}

std::string timeline_name(const Diagnosis& diagnosis, const Timeline& timeline) {
  if (timeline.rank &&
      std::ranges::count(diagnosis.timelines, timeline.rank, &Timeline::rank) == 1) {
    return fmt::format("rank {}", *timeline.rank);
  }
  if (diagnosis.traces.size() <= 1) return fmt::format("device {}", timeline.device);
  const std::string& path = diagnosis.traces.at(timeline.trace);
  return fmt::format("{}, device {}", path.substr(path.rfind('/') + 1), timeline.device);
}

std::string main_causes(const Timeline& timeline, std::size_t most) {
  std::vector<std::pair<std::string, std::int64_t>> causes(timeline.idle_by_cause.begin(),
                                                           timeline.idle_by_cause.end());
  std::ranges::sort(causes, std::greater{}, [](const auto& cause) { return cause.second; });
  std::string text;
  for (auto& [name, ns] : causes) {
    if (most-- == 0 || ns < timeline.span_ns / 200) break;
    std::ranges::replace(name, '_', ' ');
    if (name == "file io") name = "file I/O";
    if (name == "mpi") name = "MPI";
    text +=
        fmt::format("{}{} {}", text.empty() ? "" : ", ", name, format_share(ns, timeline.span_ns));
  }
  return text;
}

std::int64_t kernel_time_ns(std::span<const KernelSummary> kernels) {
  std::int64_t sum = 0;
  for (const KernelSummary& kernel : kernels) sum += kernel.time_ns;
  return sum;
}

std::string format_share(double part, double whole) {
  return format_percent(whole > 0 ? part / whole : 0);
}

}  // namespace kerf
