#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/runner/answer.hpp"
#include "harness/runner/ledger.hpp"

namespace kerf {

/// Compares each answer with its fp64 twin's as soon as both have come, and keeps none longer.
class AnswerPairs {
 public:
  AnswerPairs(const std::vector<const Task*>& tasks, Ledger& ledger);

  /// Every task reports once, with or without an answer.
  void report(const std::string& id, std::optional<Answer> answer);

 private:
  struct Family {
    int waiting = 0;
    std::optional<Answer> reference;
    std::map<std::string, Answer> others;
  };

  Ledger& ledger_;
  std::map<std::string, std::string> twin_of_;
  std::map<std::string, Family> families_;
};

}  // namespace kerf
