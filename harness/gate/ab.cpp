#include "harness/gate/ab.hpp"

#include <fmt/format.h>

#include <array>
#include <chrono>
#include <random>

#include "harness/gate/libraries.hpp"
#include "reports/error.hpp"
#include "reports/format.hpp"
#include "reports/id_filter.hpp"
#include "reports/temporary_folder.hpp"

namespace kerf {

namespace fs = std::filesystem;

namespace {

const char* describe(Kind kind) {
  return std::array{"a kerf suite", "a config", "a plain program", "a Google Benchmark executable",
                    "an NVBench executable"}[static_cast<std::size_t>(kind)];
}

Kind common_kind(const AbOptions& options) {
  if (options.kind) return *options.kind;
  const Kind base = kind_of(options.base.front());
  const Kind next = kind_of(options.next.front());
  if (base == next) return base;
  throw InputError(
      fmt::format("the base is {}, but the new build is {}\n  hint: --kind treats both alike",
                  describe(base), describe(next)));
}

void require_room(const fs::path& folder) {
  if (!fs::exists(folder) || (fs::is_directory(folder) && fs::is_empty(folder))) return;
  throw InputError(
      fmt::format("--save {}: it is not a new or empty folder", printable(folder.string())));
}

std::unique_ptr<Contender> enter(Kind kind, const Entrant& entrant, const AbOptions& options) {
  fs::create_directories(entrant.folder);
  try {
    if (kind == Kind::google_benchmark || kind == Kind::nvbench)
      return foreign_contender(kind, entrant, options.run);
    return run_contender(kind, entrant, options.run, fs::path(options.next.front()).filename());
  } catch (const InputError& error) {
    throw InputError(fmt::format("the {} build: {}", entrant.role, error.what()));
  }
}

}  // namespace

Comparison run_ab(AbOptions options) {
  options.base.front() = locate(options.base.front());
  options.next.front() = locate(options.next.front());
  const Kind kind = common_kind(options);
  if (options.run.config && (kind == Kind::program || kind == Kind::config)) {
    throw InputError(
        fmt::format("{}: a config goes with two kerf suites, and the base is {}\n"
                    "  hint: a program's arguments go after --",
                    printable(*options.run.config), describe(kind)));
  }
  // A bad pattern is refused before anything runs.
  id_filter(options.run.filter);
  if (options.save) require_room(*options.save);
  const auto notes = kind == Kind::config
                         ? std::vector<std::string>{}
                         : check_libraries(options.base.front(), options.next.front(),
                                           options.allow_shared_library);

  const TemporaryFolder scratch;
  const fs::path folder = options.save.value_or(scratch.path());
  const auto base = enter(kind, {"base", options.base, folder / "base"}, options);
  const auto next = enter(kind, {"new", options.next, folder / "new"}, options);
  AlternationOptions& alternation = options.alternation;
  if (kind != Kind::program) alternation.gate.filter = options.run.filter;
  alternation.seed = std::random_device()();
  alternation.now_s = [] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
  };
  const auto save = [&](bool complete) {
    if (!options.save) return;
    base->save(complete);
    next->save(complete);
  };
  Comparison comparison;
  try {
    comparison = alternate(*base, *next, alternation);
  } catch (...) {
    save(false);
    throw;
  }
  save(true);
  comparison.notes.insert(comparison.notes.begin(), notes.begin(), notes.end());
  return comparison;
}

}  // namespace kerf
