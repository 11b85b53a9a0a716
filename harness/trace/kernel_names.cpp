#include "harness/trace/kernel_names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <span>

#include "harness/trace/kernel_signature.hpp"
#include "reports/format.hpp"

namespace kerf {
namespace {

constexpr std::size_t kLongestWord = 64;
constexpr std::size_t kMostDetails = 5;

constexpr std::array<std::string_view, 11> kLibraries = {
    "amrex", "Kokkos", "thrust", "cub", "at", "c10", "cutlass", "cute", "RAJA", "cuda", "std"};
/// Kernels that only call their first template argument, whose name says more than theirs.
constexpr std::array<std::string_view, 7> kTrampolines = {"launch_global",
                                                          "cuda_parallel_launch_local_memory",
                                                          "cuda_parallel_launch_constant_memory",
                                                          "_kernel_agent",
                                                          "Kernel",
                                                          "Kernel2",
                                                          "device_kernel"};
constexpr std::array<std::string_view, 13> kBuiltInTypes = {
    "void",   "bool",  "char",   "short", "int",   "long",    "unsigned",
    "signed", "float", "double", "true",  "false", "decltype"};

/// What a kernel is called, and what else could tell it from a namesake.
struct Label {
  std::string function;
  std::vector<std::string> details;
  /// Lists of further details, the most telling list first.
  std::vector<std::vector<std::string>> spare;

  [[nodiscard]] std::string text() const {
    return details.empty() ? function : fmt::format("{}<{}>", function, fmt::join(details, ", "));
  }
};

bool is_one_of(std::string_view word, std::span<const std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_from_library(const Term& term) {
  return !term.scopes.empty() && is_one_of(term.scopes.front(), kLibraries);
}

bool is_named(const Term& term) {
  const auto scalar = term.word.substr(0, term.word.find_last_not_of("234") + 1);
  return !term.is_parameter && !is_digit(term.word.front()) && term.word.front() != '-' &&
         !term.word.starts_with("__") && !is_one_of(scalar, kBuiltInTypes);
}

bool is_callable(const Term& term) {
  return !term.lambda_numbers.empty() || term.word.find("unctor") != std::string_view::npos ||
         term.word.ends_with("Ops") || term.word.ends_with("_f");
}

/// The lambda or functor that a generic kernel runs: the user's own if there is one, or else the
/// library's innermost.
const Term* subject_of(const Term& function, std::span<const Term> terms) {
  // PyTorch keeps helper types in the global namespace, where they would pass for the user's.
  const bool takes_user_types = is_from_library(function) && function.scopes.front() != "at";
  const Term* innermost = nullptr;
  const Term* user_type = nullptr;
  for (const Term& term : terms) {
    if (!is_named(term)) continue;
    if (is_callable(term) && !is_from_library(term)) return &term;
    if (is_callable(term) && (innermost == nullptr || term.depth > innermost->depth)) {
      innermost = &term;
    }
    if (takes_user_types && !is_from_library(term) && user_type == nullptr) user_type = &term;
  }
  return user_type != nullptr ? user_type : innermost;
}

/// Drops what Fortran, OpenMP and Julia compilers add to a procedure's name.
std::string_view without_decoration(std::string_view name) {
  if (const auto module = name.find("_MOD_"); name.starts_with("__") && module != name.npos) {
    return name.substr(module + 5);
  }
  if (name.starts_with("__omp_offloading_")) {
    // Two hexadecimal fields identify the source file.
    return name.substr(name.find('_', name.find('_', 17) + 1) + 1);
  }
  if (name.starts_with("nvkernel_")) return name.substr(9, name.find_last_not_of('_') - 8);
  if (name.starts_with("julia_")) {
    const auto serial = name.find_last_not_of("0123456789");
    return name.substr(6, serial > 6 && name[serial] == '_' ? serial - 6 : name.npos);
  }
  return name;
}

/// Generated names, such as cuDNN's, run to hundreds of characters and differ anywhere.
void set_function(Label& label, std::string_view name) {
  if (!without_decoration(name).empty()) name = without_decoration(name);
  label.function = name;
  auto& pieces = label.spare.emplace_back();
  const auto cut = name.rfind('_', kLongestWord - 16);
  if (name.size() <= kLongestWord) return;
  if (cut == name.npos || cut < 16) {
    label.function = shorten(name, kLongestWord);
    return;
  }
  label.function = fmt::format("{}...", name.substr(0, cut));
  for (std::size_t start = cut + 1; start < name.size();) {
    const auto end = std::min(name.find('_', start), name.size());
    pieces.emplace_back(name.substr(start, end - start));
    start = end + 1;
  }
}

Label label_of(const Signature& signature) {
  std::string_view function = signature.function.word;
  std::span<const Term> terms = signature.terms;
  if (is_from_library(signature.function) && is_one_of(function, kTrampolines)) {
    if (const auto called = std::ranges::find_if(terms, is_named); called != terms.end()) {
      function = called->word;
    }
  }
  Label label;
  set_function(label, function);
  const Term* subject = subject_of(signature.function, terms);
  if (subject != nullptr && subject->word != function) {
    label.details.push_back(shorten(subject->word, kLongestWord));
  }
  std::vector<std::string> arguments, lambdas, parameters, scopes;
  for (const Term& term : terms) {
    (term.is_parameter ? parameters : arguments).emplace_back(term.word);
    scopes.insert(scopes.end(), term.scopes.begin(), term.scopes.end());
    if (term.is_parameter) continue;
    if (!term.lambda_parameter.empty()) arguments.emplace_back(term.lambda_parameter);
    for (const auto number : term.lambda_numbers) lambdas.push_back(fmt::format("#{}", number));
  }
  const auto& own = signature.function.scopes;
  label.spare.insert(label.spare.end(),
                     {{own.rbegin(), own.rend()}, arguments, lambdas, parameters, scopes});
  return label;
}

/// The demangler refuses names over 1024 characters. Their identifiers can still be read, since
/// each follows its length.
Label label_of_mangled(std::string_view name) {
  std::vector<std::string> words;
  std::size_t function = 0;
  bool in_function = true;
  for (const char* at = name.begin() + 2; at < name.end();) {
    std::size_t length = 0;
    const char* word = std::from_chars(at, name.end(), length).ptr;
    // Digits also spell literals (Li4E), and references to earlier types and to arguments (S2_,
    // T0_).
    const bool is_number =
        at[-2] == 'L' || (word < name.end() && *word == '_' && (at[-1] == 'S' || at[-1] == 'T'));
    if (length == 0 || length > static_cast<std::size_t>(name.end() - word) || is_number) {
      in_function = in_function && words.empty();
      at = std::max(at + 1, word);
      continue;
    }
    if (in_function) function = words.size();
    words.emplace_back(word, length);
    at = word + length;
  }
  Label label;
  set_function(label, words.empty() ? name : words[function]);
  label.spare.push_back(std::move(words));
  return label;
}

Label label_of(std::string_view name) {
  if (name.starts_with("_Z")) return label_of_mangled(name);
  if (const auto signature = parse_signature(name)) return label_of(*signature);
  Label label;
  set_function(label, name.empty() ? "(unnamed)" : name);
  return label;
}

using Group = std::vector<Label*>;

/// Adds to each label its spare detail at the first place where the group's members differ, and
/// gives the groups that still share a name. Empty if they never differ.
std::vector<Group> split(const Group& group) {
  const auto detail = [](const Label* label, std::size_t list, std::size_t place) {
    const bool has = list < label->spare.size() && place < label->spare[list].size();
    return has ? std::string_view(label->spare[list][place]) : std::string_view();
  };
  const auto lists = [](const Label* label) { return label->spare.size(); };
  for (std::size_t list = 0; list < lists(std::ranges::max(group, {}, lists)); ++list) {
    const auto places = [&](const Label* label) {
      return list < lists(label) ? label->spare[list].size() : 0;
    };
    const std::size_t longest = places(std::ranges::max(group, {}, places));
    for (std::size_t place = 0; place < longest; ++place) {
      std::map<std::string_view, Group> parts;
      for (Label* label : group) parts[detail(label, list, place)].push_back(label);
      if (parts.size() == 1) continue;
      std::vector<Group> groups;
      for (auto& [word, part] : parts) {
        for (Label* label : part) {
          const bool repeats = label->details.size() == 1 && label->details.front() == word;
          if (!word.empty() && !repeats) label->details.push_back(shorten(word, kLongestWord));
        }
        groups.push_back(std::move(part));
      }
      return groups;
    }
  }
  return {};
}

void tell_apart(const Group& group, std::size_t rounds) {
  if (group.size() < 2 || rounds == 0) return;
  for (const Group& part : split(group)) tell_apart(part, rounds - 1);
}

}  // namespace

std::vector<std::string> short_kernel_names(const std::vector<std::string>& names) {
  // Sorted by full name, so that the result does not depend on the order of `names`.
  std::map<std::string, Label> kernels;
  std::vector<const Label*> label_of_name;
  for (const auto& name : names) {
    const auto [kernel, is_new] = kernels.try_emplace(demangle(name));
    if (is_new) kernel->second = label_of(kernel->first);
    label_of_name.push_back(&kernel->second);
  }
  std::map<std::string, Group> namesakes;
  for (auto& [full_name, label] : kernels) namesakes[label.text()].push_back(&label);
  for (const auto& [text, group] : namesakes) tell_apart(group, kMostDetails);

  std::map<std::string, int> uses;
  for (auto& [full_name, label] : kernels) {
    std::string text = label.text();
    while (const int earlier = uses[text]++) text += fmt::format(" ({})", earlier + 1);
    label = {.function = std::move(text)};
  }
  std::vector<std::string> short_names;
  short_names.reserve(names.size());
  for (const Label* label : label_of_name) short_names.push_back(label->function);
  return short_names;
}

}  // namespace kerf
