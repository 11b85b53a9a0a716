#include "reports/diagnosis_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "reports/format.hpp"
#include "reports/table.hpp"

namespace kerf {
namespace {

constexpr std::size_t kMostSavings = 4;
constexpr std::size_t kMostRemarks = 2;
constexpr std::size_t kMostKernels = 4;
constexpr std::size_t kMostTimelines = 6;
constexpr std::size_t kPlaceWidth = 48;

std::string share(double part, double whole) {
  return format_percent(whole > 0 ? part / whole : 0);
}

std::int64_t kernel_time_ns(const Diagnosis& diagnosis) {
  std::int64_t sum = 0;
  for (const KernelSummary& kernel : diagnosis.kernels) sum += kernel.time_ns;
  return sum;
}

/// What a saving is a share of.
std::int64_t whole_ns(const Diagnosis& diagnosis) {
  if (!diagnosis.phases) return kernel_time_ns(diagnosis);
  const Phases& phases = *diagnosis.phases;
  return phases.before_ns.value_or(0) + phases.during_ns + phases.after_ns.value_or(0);
}

std::string whole_run(const Diagnosis& diagnosis) {
  const Phases& phases = *diagnosis.phases;
  const auto end = [](std::int64_t ns, const char* when,
                      const std::optional<std::string>& function) {
    return fmt::format(
        "{} {}{}", format_duration(ns), when,
        function ? fmt::format(" (mostly in {})", shorten(*function, kPlaceWidth)) : "");
  };
  const std::string during = format_duration(phases.during_ns);
  std::string text;
  if (diagnosis.range) {
    text = fmt::format("The range \"{}\" and its GPU work took {}.",
                       shorten(*diagnosis.range, kPlaceWidth), during);
  } else if (phases.before_ns || phases.after_ns) {
    text = fmt::format(
        "The run took {}: {}{} from the first GPU operation to the last{}.",
        format_duration(whole_ns(diagnosis)),
        phases.before_ns
            ? end(*phases.before_ns, "before any GPU work", phases.before_function) + ", "
            : "",
        during,
        phases.after_ns ? ", and " + end(*phases.after_ns, "after", phases.after_function) : "");
  } else {
    text = fmt::format("From the first GPU operation to the last took {}.", during);
  }
  if (phases.warm_up_ns > 0) {
    text += fmt::format(" Warm-up took {} of the {}, and the steady state {}{}.",
                        format_duration(phases.warm_up_ns), during,
                        format_duration(phases.during_ns - phases.warm_up_ns),
                        phases.steady_busy_share
                            ? ", with the GPU busy " + format_percent(*phases.steady_busy_share)
                            : "");
  }
  if (phases.compilation_ns > whole_ns(diagnosis) / 100) {
    text += fmt::format(" Loading and compiling GPU code took {}.",
                        format_duration(phases.compilation_ns));
  }
  return wrap(text, 0);
}

/// "host code 79%, launch 2.1%": shares of the span.
std::string main_causes(const Timeline& timeline, std::size_t most) {
  std::vector<std::pair<std::string, std::int64_t>> causes(timeline.idle_by_cause.begin(),
                                                           timeline.idle_by_cause.end());
  std::ranges::sort(causes, std::greater{}, [](const auto& cause) { return cause.second; });
  std::string text;
  for (auto& [name, ns] : causes) {
    if (most-- == 0 || ns < timeline.span_ns / 200) break;
    std::ranges::replace(name, '_', ' ');
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ",
                        name == "file io" ? "file I/O"
                        : name == "mpi"   ? "MPI"
                                          : name,
                        share(ns, timeline.span_ns));
  }
  return text;
}

std::string one_timeline(const Diagnosis& diagnosis) {
  const Timeline& timeline = diagnosis.timelines.front();
  const auto part = [&](std::int64_t ns) {
    return fmt::format("{} ({})", format_duration(ns), share(ns, timeline.span_ns));
  };
  const bool named =
      diagnosis.machine && diagnosis.machine->gpu && !diagnosis.machine->gpu->name.empty();
  const std::string causes = main_causes(timeline, 3);
  return wrap(
      fmt::format(
          "The {} was busy for {}{} and idle for {}{}.",
          named ? diagnosis.machine->gpu->name : "GPU", part(timeline.busy_ns),
          timeline.unobserved_ns > 0 ? ", unobserved for " + part(timeline.unobserved_ns) : "",
          part(timeline.idle_ns), causes.empty() ? "" : ": " + causes),
      0);
}

std::string timeline_name(const Diagnosis& diagnosis, const Timeline& timeline) {
  const auto has_same_rank = [&](const Timeline& other) { return other.rank == timeline.rank; };
  if (timeline.rank && std::ranges::count_if(diagnosis.timelines, has_same_rank) == 1) {
    return fmt::format("rank {}", *timeline.rank);
  }
  if (diagnosis.traces.size() == 1) return fmt::format("device {}", timeline.device);
  const std::string& path = diagnosis.traces.at(timeline.trace);
  return fmt::format("{}, device {}", path.substr(path.rfind('/') + 1), timeline.device);
}

std::string and_more(std::size_t shown, std::size_t all, const char* what) {
  return all > shown ? fmt::format("and {} more {} (see --json)\n", all - shown, what) : "";
}

/// A row for each rank, slowest first if they do not all fit; or else for each timeline.
std::string many_timelines(const Diagnosis& diagnosis) {
  Table table{
      {{"timeline"}, {"span", Align::right}, {"busy", Align::right}, {"idle", Align::right}}};
  const auto add = [&](const Timeline& timeline, std::string name) -> auto& {
    return table.rows.emplace_back(std::vector{std::move(name), format_duration(timeline.span_ns),
                                               share(timeline.busy_ns, timeline.span_ns),
                                               share(timeline.idle_ns, timeline.span_ns),
                                               main_causes(timeline, 2)});
  };
  table.columns.push_back({"idle for"});
  auto ranks = diagnosis.ranks;
  if (ranks.size() > kMostTimelines) std::ranges::stable_sort(ranks, {}, &RankLoad::waiting_ns);
  for (const RankLoad& load : ranks) {
    const Timeline& timeline = diagnosis.timelines.at(load.timeline);
    auto& row = add(timeline, load.rank ? fmt::format("rank {}", *load.rank)
                                        : timeline_name(diagnosis, timeline));
    row.insert(row.end(), {format_duration(load.gpu_ns), format_duration(load.load_ns),
                           load.slowest ? "slowest" : format_duration(load.waiting_ns)});
  }
  if (ranks.empty()) {
    for (const Timeline& timeline : diagnosis.timelines)
      add(timeline, timeline_name(diagnosis, timeline));
  } else {
    table.columns.insert(
        table.columns.end(),
        {{"own GPU work", Align::right}, {"load", Align::right}, {"waits", Align::right}});
  }
  const std::size_t all = table.rows.size();
  table.rows.resize(std::min(all, kMostTimelines));
  return '\n' + to_text(table) + and_more(kMostTimelines, all, "timelines");
}

std::string findings(const Diagnosis& diagnosis) {
  const auto& all = diagnosis.findings;
  const char* whole = !diagnosis.phases ? "kernel time" : diagnosis.range ? "the range" : "the run";
  std::string text;
  std::size_t savings = 0;
  std::size_t remarks = 0;
  std::size_t distinct = 0;
  for (auto finding = all.begin(); finding != all.end(); ++finding) {
    // Ranks that run the same code have the same findings.
    const auto same = [&](const Finding& other) {
      return other.id == finding->id && other.where == finding->where;
    };
    if (std::any_of(all.begin(), finding, same)) continue;
    ++distinct;
    if (finding->saving_ns ? savings == kMostSavings : remarks == kMostRemarks) continue;
    std::string place = shorten(printable(finding->where), kPlaceWidth);
    if (diagnosis.timelines.size() > 1 && finding->timeline && finding->id != "rank_imbalance" &&
        finding->id != "shared_gpu") {
      const auto others = std::count_if(finding + 1, all.end(), same);
      place += fmt::format(" ({}{})",
                           timeline_name(diagnosis, diagnosis.timelines.at(*finding->timeline)),
                           others > 0 ? fmt::format(" and {} more", others) : "");
    }
    if (finding->saving_ns) {
      text += wrap(fmt::format("{}. {}: {}. Removing it saves {}, {} of {}.", ++savings,
                               finding->id, place, format_duration(*finding->saving_ns),
                               share(*finding->saving_ns, whole_ns(diagnosis)), whole),
                   0);
    } else {
      ++remarks;
      text += wrap(fmt::format("Also {}: {}.", finding->id, place), 0);
    }
    text += wrap(finding->summary + ' ' + finding->advice, 3);
  }
  if (savings == 0) text.insert(0, "Nothing was found that would save 5% or more.\n");
  return '\n' + text + and_more(savings + remarks, distinct, "findings");
}

std::string kernels(const Diagnosis& diagnosis) {
  if (diagnosis.kernels.empty()) return {};
  using Cell = std::optional<std::string>;
  using Kernel = const KernelSummary&;
  const auto percent = [](const std::optional<double>& value) {
    return value ? format_percent(*value) : Cell();
  };
  const auto counters = [](Kernel k) { return k.counters.value_or(Counters{}); };
  const std::int64_t all_ns = kernel_time_ns(diagnosis);
  const std::size_t shown =
      std::min(kMostKernels * (diagnosis.phases ? 1 : 2), diagnosis.kernels.size());
  Table table;
  table.rows.resize(shown);
  const auto column = [&](const char* title, const auto& cell) {
    const auto end = diagnosis.kernels.begin() + static_cast<std::ptrdiff_t>(shown);
    if (std::none_of(diagnosis.kernels.begin(), end,
                     [&](Kernel k) { return Cell(cell(k)).has_value(); }))
      return;
    table.columns.push_back({title, table.columns.empty() ? Align::left : Align::right});
    for (std::size_t k = 0; k < shown; ++k) {
      table.rows[k].push_back(Cell(cell(diagnosis.kernels[k])).value_or("-"));
    }
  };
  const std::string title = shown < diagnosis.kernels.size()
                                ? fmt::format("top kernels of {}", diagnosis.kernels.size())
                                : "kernel";
  column(title.c_str(), [](Kernel k) { return k.name; });
  column("count", [](Kernel k) { return std::to_string(k.count); });
  column("time", [](Kernel k) { return format_duration(k.time_ns); });
  column("share", [&](Kernel k) { return share(k.time_ns, all_ns); });
  column("regs", [](Kernel k) { return k.registers ? std::to_string(*k.registers) : Cell(); });
  column("local", [](Kernel k) { return k.local_bytes ? format_bytes(*k.local_bytes) : Cell(); });
  column("waves", [](Kernel k) { return k.waves ? fmt::format("{:.2f}", *k.waves) : Cell(); });
  column("occupancy", [&](Kernel k) { return percent(k.occupancy.theoretical); });
  column("achieved", [&](Kernel k) { return percent(k.occupancy.achieved); });
  column("lanes", [&](Kernel k) {
    const auto lanes = counters(k).active_lanes;
    return lanes ? fmt::format("{:.1f}", *lanes) : Cell();
  });
  column("DRAM each", [&](Kernel k) {
    const Counters c = counters(k);
    return c.dram_read_bytes ? format_bytes(*c.dram_read_bytes + c.dram_write_bytes.value_or(0))
                             : Cell();
  });
  return '\n' + to_text(table);
}

std::string transfers(const Diagnosis& diagnosis) {
  Table table{{{"copies"},
               {"count", Align::right},
               {"size", Align::right},
               {"time", Align::right},
               {"rate", Align::right},
               {"pageable", Align::right},
               {"not hidden", Align::right}}};
  for (const auto& [name, direction] :
       {std::pair{"to the device", &Transfers::h2d}, std::pair{"to the host", &Transfers::d2h},
        std::pair{"within the device", &Transfers::d2d},
        std::pair{"between devices", &Transfers::p2p}}) {
    Transfer sum;
    double bytes = 0;
    double pageable = 0;
    bool sized = true;
    bool memory_known = true;
    for (const Timeline& timeline : diagnosis.timelines) {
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
    if (sum.count == 0) continue;
    table.rows.push_back(
        {name, std::to_string(sum.count), sized ? format_bytes(bytes) : "-",
         format_duration(sum.time_ns),
         sized && sum.time_ns > 0 ? format_si(bytes * 1e9 / sum.time_ns, "B/s") : "-",
         memory_known ? share(pageable, bytes) : "-", format_duration(sum.exposed_ns)});
  }
  return table.rows.empty() ? "" : '\n' + to_text(table);
}

/// A note's later lines are commands, which must not be wrapped.
std::string notes(const Diagnosis& diagnosis) {
  std::string text;
  for (const std::string& note : diagnosis.notes) {
    std::istringstream lines(note);
    std::string line;
    std::getline(lines, line);
    text += wrap(line, 0);
    while (std::getline(lines, line)) text += "  " + printable(line) + '\n';
  }
  return text.empty() ? "" : '\n' + text;
}

}  // namespace

std::string to_text(const Diagnosis& diagnosis) {
  std::string text;
  if (diagnosis.phases) {
    text = whole_run(diagnosis) + (diagnosis.timelines.size() == 1 && diagnosis.ranks.empty()
                                       ? one_timeline(diagnosis)
                                       : many_timelines(diagnosis));
  } else if (!diagnosis.kernels.empty()) {
    text = fmt::format("The launches that were counted took {}.\n",
                       format_duration(kernel_time_ns(diagnosis)));
  } else {
    return "No GPU work was recorded.\n" + notes(diagnosis);
  }
  return text + findings(diagnosis) + kernels(diagnosis) + transfers(diagnosis) + notes(diagnosis);
}

}  // namespace kerf
