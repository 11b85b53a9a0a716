#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "harness/analysis/naming.hpp"

namespace kerf {

/// Adds up launches by kernel.
class KernelTable {
 public:
  explicit KernelTable(const KernelNames& names) : names_(names) {}

  void add(const DeviceView& view);
  /// Counts them as launches only if none of the same kernel was traced.
  void add(const Trace& trace, std::span<const CountedLaunch* const> counted);

  /// Most time first.
  [[nodiscard]] std::vector<KernelSummary> summaries() const;

 private:
  struct Sum {
    std::int64_t count = 0;
    std::int64_t time_ns = 0;
  };
  struct Shape {
    Launch launch;
    std::optional<int> sm_count;
    auto operator<=>(const Shape&) const = default;
  };
  struct Row {
    std::string name;
    std::map<Shape, Sum> traced;
    std::map<Shape, Sum> counted_shapes;
    std::vector<const CountedLaunch*> counted;
  };

  Row& row(const std::string& traced_name);
  static Shape shape(const Trace& trace, std::uint32_t launch, std::uint16_t device);
  static KernelSummary summarise(const std::string& full_name, const Row& row);

  const KernelNames& names_;
  std::map<std::string, Row> rows_;
};

/// The counted launches that were made in the scope.
std::vector<const CountedLaunch*> counted_launches(const Scope& scope);

/// Whether the kernel is one of a communication library's, which waits for its peers.
bool is_collective(std::string_view kernel_name);

/// The product of a grid's or a block's sides.
inline double volume(const std::array<std::int64_t, 3>& sides) {
  return 1.0 * sides[0] * sides[1] * sides[2];
}

}  // namespace kerf
