#include "harness/gate/libraries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <sstream>

#include "harness/runner/child.hpp"
#include "reports/error.hpp"
#include "reports/files.hpp"
#include "reports/format.hpp"

namespace kerf {

namespace fs = std::filesystem;

namespace {

constexpr std::size_t kLibraryLimitBytes = std::size_t{4} << 30;

bool is_runtime(const std::string& name, const fs::path& path) {
  constexpr std::array kFolders{"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/", "/usr/local/cuda"};
  constexpr std::array kNames{"libbenchmark", "libnvbench", "libcudart",  "libcupti",
                              "libcuda.",     "libnvidia-", "libstdc++.", "libgcc_s.",
                              "libgomp.",     "libfmt.",    "libpython"};
  return std::ranges::any_of(
             kFolders, [&](const char* folder) { return path.string().starts_with(folder); }) ||
         std::ranges::any_of(kNames, [&](const char* start) { return name.starts_with(start); });
}

/// By name, as the loader finds them. A script or a static executable has none.
std::map<std::string, fs::path> libraries_of(const fs::path& executable) {
  std::map<std::string, fs::path> libraries;
  std::istringstream lines(
      run_child({.arguments = {"ldd", fs::canonical(executable)}, .timeout_s = 60}).output);
  // "\tNAME => PATH (0xADDRESS)", or "\tPATH (0xADDRESS)" for one that was linked by its path.
  for (std::string line; std::getline(lines, line);) {
    const auto start = line.find_first_not_of(" \t");
    const auto end = line.rfind(" (0x");
    if (end == std::string::npos || start >= end) continue;
    const auto arrow = line.find(" => ");
    const auto from = arrow < end ? arrow + 4 : start;
    std::error_code absent;
    const fs::path found = line.substr(from, end - from);
    const fs::path path = fs::canonical(found, absent);
    if (!absent && !is_runtime(found.filename(), path)) libraries[found.filename()] = path;
  }
  return libraries;
}

bool is_below(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

/// The library lies in the build folder of `owner`, and `other` belongs to another build.
bool is_borrowed(const fs::path& library, const fs::path& owner, const fs::path& other) {
  const auto build_folder = [](const fs::path& executable) {
    const fs::path folder = fs::canonical(executable).parent_path();
    return folder.filename() == "bin" ? folder.parent_path() : folder;
  };
  return is_below(library, build_folder(owner)) &&
         !is_below(build_folder(other), build_folder(owner));
}

bool same_bytes(const fs::path& a, const fs::path& b) {
  return fs::file_size(a) == fs::file_size(b) &&
         read_file(a, kLibraryLimitBytes) == read_file(b, kLibraryLimitBytes);
}

}  // namespace

std::vector<std::string> check_libraries(const fs::path& base, const fs::path& next,
                                         bool allow_borrowed) {
  if (fs::equivalent(base, next)) return {};
  std::vector<std::string> notes;
  const auto theirs = libraries_of(next);
  for (const auto& [name, path] : libraries_of(base)) {
    const auto twin = theirs.find(name);
    if (twin == theirs.end()) continue;
    const bool same_file = twin->second == path;
    if (same_file && !allow_borrowed &&
        (is_borrowed(path, base, next) || is_borrowed(path, next, base))) {
      throw InputError(
          fmt::format("both sides load the same shared library, {}, so a change in it cannot show\n"
                      "  hint: a copied executable still finds its libraries where it was built; "
                      "build each side in a folder "
                      "of its own, or add --allow-shared-library",
                      printable(path.string())));
    }
    if (same_file || same_bytes(path, twin->second)) {
      notes.push_back(
          fmt::format("Both sides load the same build of the shared library {}{}.", name,
                      same_file ? " from one file, so a change in it cannot show" : ""));
    }
  }
  return notes;
}

}  // namespace kerf
