#include "harness/runner/answer_pairs.hpp"

namespace kerf {

AnswerPairs::AnswerPairs(const std::vector<const Task*>& tasks, Ledger& ledger) : ledger_(ledger) {
  for (const auto* task : tasks)
    ++families_[twin_of_[task->planned.id] = fp64_twin(task->planned)].waiting;
}

void AnswerPairs::report(const std::string& id, std::optional<Answer> answer) {
  const auto& twin = twin_of_.at(id);
  auto& family = families_.at(twin);
  if (answer && id == twin)
    family.reference = std::move(*answer);
  else if (answer)
    family.others[id] = std::move(*answer);
  if (family.reference) {
    for (const auto& [other, values] : family.others) {
      ledger_[other].accuracy = compare_answers(values, *family.reference, twin);
    }
    family.others.clear();
  }
  if (--family.waiting == 0) families_.erase(twin);
}

}  // namespace kerf
