#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "harness/analysis/intervals.hpp"
#include "harness/trace/trace.hpp"

namespace kerf {

/// A path's id is greater than its parent's.
using PathId = std::uint32_t;
inline constexpr PathId kNoRange = 0;

/// The paths of a trace's NVTX ranges and annotations. Names that only count steps ("step 17")
/// share one path ("step #"), so that what repeats in them adds up.
class RangeTree {
 public:
  struct Path {
    PathId parent = kNoRange;
    int depth = 0;
    std::string name;
    /// Nsight Systems records MPI calls as ranges.
    bool is_mpi = false;
    std::int64_t count = 0;
    std::int64_t host_ns = 0;
  };

  explicit RangeTree(const Trace& trace);

  [[nodiscard]] const Path& operator[](PathId path) const { return paths_[path]; }
  [[nodiscard]] std::size_t size() const { return paths_.size(); }
  /// Indices into Trace::ranges, without a framework's operations, in order of time.
  [[nodiscard]] const std::vector<std::uint32_t>& ranges() const { return ranges_; }
  [[nodiscard]] PathId path_of(std::uint32_t range) const { return path_of_[range]; }

  /// The names joined by '/', from below `root` if the path lies there.
  [[nodiscard]] std::string text(PathId path, PathId root = kNoRange) const;
  /// Whether `path` is `outer` or lies below it.
  [[nodiscard]] bool within(PathId path, PathId outer) const;

  /// The ranges with this name, or whose path ends with it, in order of time.
  [[nodiscard]] std::vector<std::uint32_t> find(std::string_view name) const;
  /// The ranges that `process` opened during `time`, in order of time.
  [[nodiscard]] std::vector<std::uint32_t> opened_during(Interval time, ProcessId process) const;

 private:
  const Trace* trace_;
  std::vector<Path> paths_{1};
  std::vector<std::uint32_t> ranges_;
  std::vector<PathId> path_of_;
};

}  // namespace kerf
