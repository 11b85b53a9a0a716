#include "harness/analysis/host_findings.hpp"

#include <fmt/format.h>

#include <tuple>

#include "reports/format.hpp"

namespace kerf {
namespace {

using Group = std::vector<HostPiece>;
using Key = std::pair<std::uint64_t, std::uint64_t>;
constexpr Key kNoKey{0, 0};

std::int64_t total_ns(const Group& group) {
  std::int64_t sum = 0;
  for (const HostPiece& part : group) sum += part.piece.time.length();
  return sum;
}

/// Gaps briefer than the sampling period are sampled now and then. Each of the others is taken to
/// be like the last one that was sampled at the same place.
void lend_samples(Group& pieces) {
  std::map<std::tuple<PathId, OpLabel, OpLabel>, const Piece*> sampled;
  for (HostPiece& part : pieces) {
    if (part.piece.call) continue;
    const Piece*& last = sampled[{part.piece.path, label_of(part.before), label_of(part.after)}];
    if (part.piece.sample) {
      last = &part.piece;
    } else if (last) {
      part.piece.sample = last->sample;
      part.piece.cause = last->cause;
    }
  }
}

/// A thread with no place of its own may be waiting for another, which it has just started.
void borrow_ranges(Group& pieces, const FindingContext& context) {
  const TraceIndex& index = context.view.index();
  for (HostPiece& part : pieces) {
    Piece& piece = part.piece;
    if (!part.after || piece.sample || context.places.is_telling(piece.path)) continue;
    for (const std::uint32_t range : index.tree().opened_during(piece.time, part.after->process)) {
      const Interval time = time_of(index.trace().ranges[range]);
      if (time.end <= piece.time.end && time.length() > piece.time.length() / 2) {
        piece.path = index.tree().path_of(range);
      }
    }
  }
}

std::map<std::int64_t, std::int64_t> ns_by_gap(const Group& group) {
  std::map<std::int64_t, std::int64_t> by_gap;
  for (const HostPiece& part : group) by_gap[part.gap.start] += part.piece.time.length();
  return by_gap;
}

/// The time that a group takes in each of its gaps, longest first.
std::vector<std::int64_t> gap_times(const Group& group) {
  const auto by_gap = ns_by_gap(group);
  std::vector<std::int64_t> times;
  times.reserve(by_gap.size());
  for (const auto& entry : by_gap) times.push_back(entry.second);
  std::ranges::sort(times, std::greater{});
  return times;
}

std::string advice_for(Cause cause, bool in_warm_up, bool stutters) {
  if (in_warm_up) {
    return "This is set-up, paid once. It matters less in a longer run; otherwise cache its "
           "result.";
  }
  switch (cause) {
    case Cause::file_io:
      return "Read or write on another thread, through pinned buffers, while the GPU goes on; or "
             "move less data, less often.";
    case Cause::mpi:
      return "Overlap the exchange with kernels that do not need it, and check that the ranks have "
             "equal work.";
    case Cause::asleep:
      return "The thread sleeps, or waits for another. Prepare what it waits for ahead of time, or "
             "queue more GPU work first.";
    default:
      return stutters ? "Move this occasional work to another thread, or do it less often."
                      : "Queue the next GPU work before this code runs, move the code to another "
                        "thread or to the GPU, or make it faster.";
  }
}

class HostFinder {
 public:
  HostFinder(Group pieces, FindingContext& context)
      : pieces_(std::move(pieces)), context_(context), tree_(context.view.index().tree()) {}

  Group run() {
    take_ranges();
    const Places& places = context_.places;
    take(
        [](const HostPiece& part) {
          const HostSample* sample = part.piece.sample;
          return sample && sample->function != 0 ? Key{sample->function, 0} : kNoKey;
        },
        [&](const Group& group) { return places.function(group[0].piece.sample->function); });
    take(
        [](const HostPiece& part) {
          return Key{caller_of(part), 0};
        },
        [&](const Group& group) { return places.function(caller_of(group[0])); });
    take(
        [](const HostPiece& part) {
          return Key{part.piece.activity, 0};
        },
        [&](const Group& group) { return context_.view.index().name(group[0].piece.activity); });
    take(
        [](const HostPiece& part) {
          return Key{label_of(part.before), label_of(part.after)};
        },
        [&](const Group& group) { return places.between(group[0].before, group[0].after); });

    // What is left lies at many places.
    auto left_ns = ns_by_gap(pieces_);
    Group brief;
    Group lengthy;
    for (const HostPiece& part : pieces_) {
      (left_ns[part.gap.start] < kFrameworkGapNs ? brief : lengthy).push_back(part);
    }
    if (context_.matters(total_ns(lengthy))) report(lengthy, "between launches, at many places");
    return brief;
  }

 private:
  static NameId caller_of(const HostPiece& part) {
    return part.piece.sample ? part.piece.sample->caller : 0;
  }

  /// Reports each group of equal keys that matters, and leaves the other pieces.
  template <class KeyOf, class NameOf>
  void take(const KeyOf& key_of, const NameOf& name_of) {
    std::map<Key, std::int64_t> ns;
    for (const HostPiece& part : pieces_) ns[key_of(part)] += part.piece.time.length();
    std::map<Key, Group> taken;
    std::erase_if(pieces_, [&](const HostPiece& part) {
      const Key key = key_of(part);
      if (key == kNoKey || !context_.matters(ns[key])) return false;
      taken[key].push_back(part);
      return true;
    });
    for (const auto& entry : taken) report(entry.second, name_of(entry.second));
  }

  /// A range with too little time of its own passes it up to the range around it.
  void take_ranges() {
    int depth = 0;
    for (const HostPiece& part : pieces_) depth = std::max(depth, tree_[part.piece.path].depth);
    for (; depth > 0; --depth) {
      const auto at_depth = [&](const HostPiece& part) {
        PathId path = part.piece.path;
        while (tree_[path].depth > depth) path = tree_[path].parent;
        return tree_[path].depth == depth && context_.places.is_telling(path) ? path : kNoRange;
      };
      take(
          [&](const HostPiece& part) {
            return Key{at_depth(part), 0};
          },
          [&](const Group& group) { return context_.places.range(at_depth(group[0])); });
    }
  }

  /// How often the loop around a piece went round: the count of the commonest range at or beside
  /// its place or, failing that, of the rarer operation next to it.
  [[nodiscard]] std::int64_t steps_around(const HostPiece& part) const {
    const DeviceView& view = context_.view;
    std::map<PathId, std::int64_t> counts;
    const PathId place = part.piece.path;
    for (const ProcessId process : view.processes) {
      if (!context_.places.is_telling(place)) break;
      for (const Interval time : view.span) {
        for (const std::uint32_t range : tree_.opened_during(time, process)) {
          const PathId path = tree_.path_of(range);
          if (tree_.within(place, path) || tree_[path].parent == tree_[place].parent)
            ++counts[path];
        }
      }
    }
    const std::int64_t ranges = counts.empty() ? 0 : greatest(counts)->second;
    if (ranges > 1 && counts[place] < ranges) {
      // A neighbour that runs many times in each of the parent's rounds is not the loop.
      const std::int64_t rounds = counts[tree_[place].parent];
      return rounds > 1 ? rounds : ranges;
    }
    if (ranges > 1) return ranges;
    const auto uses = [&](const GpuOp* op) -> std::int64_t {
      return op ? std::ranges::count(view.ops, label_of(op), label_of) : 1;
    };
    return std::min(uses(part.before), uses(part.after));
  }

  /// ", 62% of it in fwrite, called by save", if one function stands out.
  [[nodiscard]] std::string main_function(const Group& group) const {
    std::map<std::pair<NameId, NameId>, std::int64_t> ns;
    for (const HostPiece& part : group) {
      const NameId sampled = part.piece.sample ? part.piece.sample->function : 0;
      ns[{sampled != 0 ? sampled : part.piece.activity, caller_of(part)}] +=
          part.piece.time.length();
    }
    const auto [names, main_ns] = *greatest(ns);
    const double share = static_cast<double>(main_ns) / total_ns(group);
    if (names.first == 0 || share < 1.0 / 3) return {};
    std::string text = share < 0.9 ? ", " + format_percent(share) + " of it" : "";
    text += " in " + context_.places.function(names.first);
    return names.second == 0 ? text
                             : text + ", called by " + context_.places.function(names.second);
  }

  void report(const Group& group, std::string where) {
    Tally tally;
    std::map<Cause, std::int64_t> by_cause;
    std::int64_t warm_up_ns = 0;
    std::vector<Interval> places;
    for (const HostPiece& part : group) {
      places.push_back(part.piece.time);
      by_cause[part.piece.cause] += part.piece.time.length();
      if (part.gap.start < context_.steady_start_ns) warm_up_ns += part.piece.time.length();
    }
    for (const Interval time : merged(std::move(places))) tally.add(time);

    const auto times = gap_times(group);
    // The heavy gaps hold four fifths of the time, or are nearly as long as those that do.
    std::int64_t heavy = 0;
    std::int64_t heavy_ns = 0;
    while (heavy_ns < tally.ns() - tally.ns() / 5) heavy_ns += times[heavy++];
    const std::int64_t least_ns = times[heavy - 1] / 2;
    while (heavy < std::ssize(times) && times[heavy] > least_ns) heavy_ns += times[heavy++];
    const auto longest = std::ranges::max_element(
        group, {}, [](const HostPiece& part) { return part.piece.time.length(); });
    const std::int64_t steps = steps_around(*longest);
    const bool in_warm_up = warm_up_ns > tally.ns() / 2;
    const bool in_loop = longest->before && longest->after;
    const bool stutters = !in_warm_up && in_loop && 6 * heavy <= steps;

    const Cause cause = greatest(by_cause)->first;
    const char* what = cause == Cause::file_io  ? "file I/O"
                       : cause == Cause::mpi    ? "MPI"
                       : cause == Cause::asleep ? "a sleeping thread"
                                                : "the host";
    const std::string how_often =
        stutters ? fmt::format("in {} of {} steps, {} each,", heavy, steps,
                               format_duration(static_cast<double>(heavy_ns) / heavy))
        : times.size() == 1
            ? (in_warm_up ? "once," : "once")
            : fmt::format("{} times, {} on average,", times.size(),
                          format_duration(static_cast<double>(tally.ns()) / times.size()));
    std::string summary =
        fmt::format("The GPU waits {}{} for {}{}.", in_warm_up ? "in warm-up, " : "", how_often,
                    what, main_function(group));
    context_.add({.id = stutters ? "stutter" : "host_work",
                  .where = std::move(where),
                  .saving_ns = tally.ns(),
                  .evidence = {{"gaps", times.size()},
                               {"longest_ns", times.front()},
                               {"steps", steps},
                               {"warm_up_ns", warm_up_ns},
                               {"file_io_ns", by_cause[Cause::file_io]},
                               {"mpi_ns", by_cause[Cause::mpi]},
                               {"asleep_ns", by_cause[Cause::asleep]}},
                  .summary = std::move(summary),
                  .advice = advice_for(cause, in_warm_up, stutters)},
                 tally);
  }

  Group pieces_;
  FindingContext& context_;
  const RangeTree& tree_;
};

}  // namespace

std::vector<HostPiece> find_host_work(std::vector<HostPiece> pieces, FindingContext& context) {
  lend_samples(pieces);
  borrow_ranges(pieces, context);
  return HostFinder(std::move(pieces), context).run();
}

}  // namespace kerf
