#include "harness/trace/kernel_signature.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

namespace kerf {
namespace {

constexpr std::size_t kNoTerm = std::string_view::npos;

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' ||
         (c & 0x80) != 0;
}

/// A single pass with a stack of open brackets, so that no name can overflow the call stack.
class SignatureParser {
 public:
  explicit SignatureParser(std::string_view text) : rest_(text) {}

  std::optional<Signature> parse() {
    while (!rest_.empty()) {
      if (!step()) return std::nullopt;
    }
    const std::size_t function = levels_.front().term;
    if (function == kNoTerm) return std::nullopt;
    // Words before the function are its return type; without a sign of that, this is prose.
    const bool returns = terms_.front().word == "void" || (function > 1 && terms_[1].depth > 0);
    if (function > 0 && !returns) return std::nullopt;
    const auto after = terms_.begin() + static_cast<std::ptrdiff_t>(function) + 1;
    return Signature{terms_[function], {after, terms_.end()}};
  }

 private:
  struct Level {
    /// The term being read at this depth.
    std::size_t term = kNoTerm;
    bool is_parameter = false;
    /// The lambda whose brackets these are.
    std::size_t lambda = kNoTerm;
  };

  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  std::string_view take_word() {
    const std::size_t sign = rest_.starts_with('-') ? 1 : 0;
    const auto* end = std::find_if_not(rest_.begin() + sign, rest_.end(), is_word_character);
    const std::string_view word(rest_.begin(), end);
    rest_.remove_prefix(word.size());
    return word;
  }

  bool step() {
    if (take("(anonymous namespace)::") || take("<unnamed>::") || take("operator()") ||
        take("operator ()") || take(" ")) {
      return true;
    }
    if (take("[abi:")) {
      take_word();
      take("]");
    } else if (take("::")) {
      qualified_ = levels_.back().term != kNoTerm;
    } else if (take("{lambda") || take("[lambda")) {
      if (!qualified_) add_word("lambda");
      levels_.push_back({.is_parameter = true, .lambda = levels_.back().term});
      qualified_ = false;
    } else if (levels_.back().lambda != kNoTerm && (take("#") || take("(instance "))) {
      terms_[levels_.back().lambda].lambda_numbers.push_back(take_word());
      take(")");
    } else if (is_word_character(rest_.front()) || (rest_.front() == '-' && levels_.size() > 1)) {
      add_word(take_word());
    } else {
      return punctuation();
    }
    return true;
  }

  bool punctuation() {
    const char mark = rest_.front();
    rest_.remove_prefix(1);
    qualified_ = false;
    const Level& level = levels_.back();
    if (std::string_view("<([{").find(mark) != std::string_view::npos) {
      if (terms_.empty()) return false;
      levels_.push_back({.is_parameter = level.is_parameter || mark == '('});
    } else if (levels_.size() == 1) {
      return false;
    } else if (std::string_view(">)]}").find(mark) != std::string_view::npos) {
      levels_.pop_back();
    }
    return true;
  }

  void add_word(std::string_view word) {
    if (word == "const" || word == "volatile" || word == "restrict") return;
    Level& level = levels_.back();
    if (qualified_) {
      Term& term = terms_[level.term];
      term.scopes.push_back(std::exchange(term.word, word));
    } else {
      level.term = terms_.size();
      terms_.push_back({.word = word,
                        .depth = static_cast<std::uint32_t>(levels_.size() - 1),
                        .is_parameter = level.is_parameter});
    }
    qualified_ = false;
    const std::size_t lambda = levels_.size() > 1 ? levels_[levels_.size() - 2].lambda : kNoTerm;
    if (lambda == kNoTerm) return;
    auto& parameter = terms_[lambda].lambda_parameter;
    const auto& scopes = terms_[level.term].scopes;
    if (parameter.empty() || (!scopes.empty() && parameter.data() == scopes.back().data())) {
      parameter = word;
    }
  }

  std::string_view rest_;
  std::vector<Level> levels_{1};
  std::vector<Term> terms_;
  /// "::" came last, so the next word continues the current term.
  bool qualified_ = false;
};

}  // namespace

std::optional<Signature> parse_signature(std::string_view text) {
  return SignatureParser(text).parse();
}

}  // namespace kerf
