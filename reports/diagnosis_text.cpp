#include "reports/diagnosis_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "reports/diagnosis_tables.hpp"
#include "reports/format.hpp"

namespace kerf {
namespace {

constexpr std::size_t kMostFindings = 4;
constexpr std::size_t kMostKernels = 4;
constexpr std::size_t kMostTimelines = 6;
constexpr std::size_t kPlaceWidth = 56;

/// What a saving is a share of.
std::int64_t whole_ns(const Diagnosis& diagnosis) {
  if (!diagnosis.phases) return kernel_time_ns(diagnosis.kernels);
  const Phases& phases = *diagnosis.phases;
  return phases.before_ns.value_or(0) + phases.during_ns + phases.after_ns.value_or(0);
}

/// A long path loses its outer ranges first.
std::string brief_place(std::string_view place) {
  const std::string_view whole = place;
  while (display_width(place) > kPlaceWidth && place.find('/') != place.npos) {
    place.remove_prefix(place.find('/') + 1);
  }
  return (place.size() < whole.size() ? ".../" : "") + shorten(place, kPlaceWidth);
}

std::string whole_run(const Diagnosis& diagnosis) {
  const Phases& phases = *diagnosis.phases;
  const auto mostly = [](const std::optional<std::string>& function) {
    return function ? fmt::format(" (mostly in {})", brief_place(*function)) : "";
  };
  const std::string during = format_duration(phases.during_ns);
  std::string text;
  if (diagnosis.range) {
    text = fmt::format("The range \"{}\" and its GPU work took {}", brief_place(*diagnosis.range),
                       during);
  } else if (!phases.before_ns && !phases.after_ns) {
    text = fmt::format("The trace covers {}, from the first GPU operation to the last", during);
  } else {
    text = fmt::format("The run took {}: ", format_duration(whole_ns(diagnosis)));
    if (phases.before_ns) {
      text += fmt::format("{} before any GPU work{}, ", format_duration(*phases.before_ns),
                          mostly(phases.before_function));
    }
    text += during + " from the first GPU operation to the last";
    if (phases.after_ns) {
      text += fmt::format(", and {} after{}", format_duration(*phases.after_ns),
                          mostly(phases.after_function));
    }
  }
  if (phases.warm_up_ns > 0) {
    text += fmt::format(". Of the {}, warm-up took {} and the steady state {}", during,
                        format_duration(phases.warm_up_ns),
                        format_duration(phases.during_ns - phases.warm_up_ns));
    if (phases.steady_busy_share)
      text += ", with the GPU busy for " + format_percent(*phases.steady_busy_share);
  }
  if (phases.compilation_ns > whole_ns(diagnosis) / 100) {
    text += ". Loading and compiling GPU code took " + format_duration(phases.compilation_ns);
  }
  return text + '.';
}

bool has_one_timeline(const Diagnosis& diagnosis) {
  return diagnosis.timelines.size() == 1 && diagnosis.ranks.empty();
}

std::string one_timeline(const Diagnosis& diagnosis) {
  const Timeline& timeline = diagnosis.timelines.front();
  const auto part = [&](std::int64_t ns) {
    return fmt::format("{} ({})", format_duration(ns), format_share(ns, timeline.span_ns));
  };
  const auto gpu = diagnosis.machine.value_or(Machine{}).gpu.value_or(Gpu{}).name;
  std::string text =
      fmt::format("The {} was busy for {}", gpu.empty() ? "GPU" : gpu, part(timeline.busy_ns));
  if (timeline.unobserved_ns > 0) text += ", unobserved for " + part(timeline.unobserved_ns);
  text += " and idle for " + part(timeline.idle_ns);
  const std::string causes = main_causes(timeline, 3);
  return text + (causes.empty() ? "" : ": " + causes) + '.';
}

std::string and_more(std::size_t shown, std::size_t all, const char* what) {
  return all > shown ? fmt::format("{} not shown: {} (see --json)\n", what, all - shown) : "";
}

/// One finding, as it stands on each of the timelines that have it.
using Alike = std::vector<const Finding*>;

std::vector<Alike> group_alike(const std::vector<Finding>& findings) {
  std::vector<Alike> groups;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> known;
  for (const Finding& finding : findings) {
    const auto [group, is_new] = known.try_emplace({finding.id, finding.where}, groups.size());
    if (is_new) groups.emplace_back();
    groups[group->second].push_back(&finding);
  }
  return groups;
}

std::string finding_text(const Diagnosis& diagnosis, const Alike& alike, std::size_t number) {
  const Finding& finding = *alike.front();
  std::string head = fmt::format("{}. {}: {}", number, finding.id, brief_place(finding.where));
  if (diagnosis.timelines.size() > 1 && finding.timeline) {
    const std::string name = timeline_name(diagnosis, diagnosis.timelines.at(*finding.timeline));
    if (name != finding.where && finding.id != "rank_imbalance") {
      head += alike.size() > 1 ? fmt::format(" ({} and {} more)", name, alike.size() - 1)
                               : " (" + name + ')';
    }
  }
  std::string body = finding.summary + ' ' + finding.advice;
  if (finding.saving_ns) {
    const char* whole = !diagnosis.phases ? "kernel time"
                        : diagnosis.range ? "the range"
                                          : "the run";
    std::string share = format_share(*finding.saving_ns, whole_ns(diagnosis)) + " of " + whole;
    if (diagnosis.phases && diagnosis.phases->during_ns < 0.8 * whole_ns(diagnosis)) {
      share += fmt::format(" and {} of its GPU phase",
                           format_share(*finding.saving_ns, diagnosis.phases->during_ns));
    }
    body = fmt::format("Costs {}, {}. {}", format_duration(*finding.saving_ns), share, body);
  }
  return wrap(head, 0) + wrap(body, 3);
}

std::string findings_text(const Diagnosis& diagnosis) {
  const auto groups = group_alike(diagnosis.findings);
  std::string text;
  if (groups.empty() || !groups.front().front()->saving_ns) {
    text = "Nothing was found that is known to save 5% or more.\n";
  }
  std::size_t shown = 0;
  std::set<std::string_view> remarked;
  for (const Alike& alike : groups) {
    // Of findings with no saving, one of each kind is enough.
    if (!alike.front()->saving_ns && !remarked.insert(alike.front()->id).second) continue;
    if (shown < kMostFindings) text += finding_text(diagnosis, alike, ++shown);
  }
  return text + and_more(shown, groups.size(), "Findings");
}

/// A note's later lines are commands, which must not be wrapped.
std::string notes_text(const Diagnosis& diagnosis) {
  std::string text;
  for (const std::string& note : diagnosis.notes) {
    std::istringstream lines(note);
    std::string line;
    std::getline(lines, line);
    text += wrap(line, 0);
    while (std::getline(lines, line)) text += "  " + printable(line) + '\n';
  }
  return text;
}

}  // namespace

std::vector<std::string> overview(const Diagnosis& diagnosis) {
  if (diagnosis.phases && has_one_timeline(diagnosis))
    return {whole_run(diagnosis), one_timeline(diagnosis)};
  if (diagnosis.phases) return {whole_run(diagnosis)};
  if (diagnosis.kernels.empty()) return {"No GPU work was recorded."};
  return {
      fmt::format("The launches that were counted took {}.", format_duration(whole_ns(diagnosis)))};
}

std::string to_text(const Diagnosis& diagnosis) {
  std::string text;
  for (const std::string& paragraph : overview(diagnosis)) text += wrap(paragraph, 0);
  const auto add = [&](const std::string& section) {
    text += section.empty() ? "" : '\n' + section;
  };
  const auto add_table = [&](const Table& table) { add(table.rows.empty() ? "" : to_text(table)); };
  if (!has_one_timeline(diagnosis)) {
    Table table = timeline_table(diagnosis);
    const std::size_t all = table.rows.size();
    table.rows.resize(std::min(all, kMostTimelines));
    add_table(table);
    text += and_more(kMostTimelines, all, "Timelines");
  }
  if (diagnosis.phases || !diagnosis.kernels.empty()) add(findings_text(diagnosis));
  add_table(kernel_table(diagnosis.kernels, diagnosis.phases ? kMostKernels : 3 * kMostKernels));
  add_table(transfer_table(diagnosis.timelines));
  add(notes_text(diagnosis));
  return text;
}

}  // namespace kerf
