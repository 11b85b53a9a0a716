#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/gate/policy.hpp"
#include "reports/comparison.hpp"
#include "reports/results/results.hpp"

namespace kerf {

/// The results of one build.
struct Side {
  std::string name;
  std::vector<Results> files;
  bool is_folder = false;
};

struct GateOptions {
  Policy policy;
  /// Only the cases in whose id this regular expression is found.
  std::optional<std::string> filter;
  /// The sides grew look by look, as in `kerf ab`, and each look takes its share of the errors.
  bool sequential = false;
};

/// Throws InputError for results that cannot be compared.
Comparison compare(const Side& base, const Side& next, const GateOptions& options);

/// The first few items as a sentence, with the number of the others.
std::string some_of(std::vector<std::string> items);

/// A case's id in a comparison of results from several models of GPU.
std::string id_on(const std::string& id, const std::string& model);

}  // namespace kerf
