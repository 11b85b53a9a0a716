#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace kerf {

/// An entry of a policy file.
struct Rule {
  /// A case's id, or a shell pattern for several.
  std::string match;
  double fraction = 0;
  std::string reason;
  /// The rule holds only against the base whose commit begins with this.
  std::optional<std::string> base_commit;
};

/// What a project has decided about its gate. Of several rules that match, the last one holds.
struct Policy {
  double threshold = 0.01;
  bool inconclusive_blocks = true;
  std::vector<Rule> thresholds;
  std::vector<Rule> accepted;
  std::vector<Rule> removed;

  [[nodiscard]] double threshold_for(const std::string& id) const;
};

/// The rule that holds for a case, or null.
const Rule* find_rule(const std::vector<Rule>& rules, const std::string& id,
                      const std::optional<std::string>& base_commit = {});

/// Throws InputError, naming the file and the key.
Policy read_policy(const std::filesystem::path& path);

}  // namespace kerf
