#include "reports/files.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>

#include "reports/error.hpp"
#include "reports/format.hpp"

namespace kerf {

namespace fs = std::filesystem;

namespace {

[[noreturn]] void fail(const fs::path& path, std::string_view action) {
  throw InputError(fmt::format("{}: cannot {}: {}", path.string(), action, std::strerror(errno)));
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t limit_bytes) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail(path, "read it");
  std::error_code not_regular;
  const auto size = fs::file_size(path, not_regular);
  const bool too_long = !not_regular && size > limit_bytes;
  std::string text;
  std::array<char, 1 << 16> chunk{};
  while (file && !too_long && text.size() <= limit_bytes) {
    file.read(chunk.data(), chunk.size());
    text.append(chunk.data(), file.gcount());
  }
  if (file.bad()) fail(path, "read it");
  if (too_long || text.size() > limit_bytes) {
    throw InputError(fmt::format("{}: larger than the limit of {}", path.string(),
                                 format_bytes(static_cast<double>(limit_bytes))));
  }
  return text;
}

void write_file(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  if (is_standard_output(path)) {
    write(std::cout);
    if (!std::cout.flush()) fail("standard output", "write it");
    return;
  }
  // Renaming onto a device or a pipe, such as /dev/null, would replace it.
  const bool in_place = fs::exists(path) && !fs::is_regular_file(path);
  const fs::path target = fs::is_symlink(path) && !in_place ? fs::weakly_canonical(path) : path;
  const fs::path draft =
      in_place ? path : fs::path(fmt::format("{}.{}.part", target.string(), getpid()));
  try {
    std::ofstream file(draft, std::ios::binary);
    if (!file) fail(path, "write it");
    write(file);
    file.close();
    if (!file || (!in_place && std::rename(draft.c_str(), target.c_str()) != 0)) {
      fail(path, "write it");
    }
  } catch (...) {
    if (!in_place) std::remove(draft.c_str());
    throw;
  }
}

void write_file(const fs::path& path, std::string_view text) {
  write_file(path, [&](std::ostream& out) { out << text; });
}

bool is_standard_output(const fs::path& path) { return path == "-" || path == "/dev/stdout"; }

bool is_stream(const fs::path& path) {
  return path == "-" || path.parent_path() == "/dev" || fs::is_other(path);
}

void require_writable_file(const fs::path& file) {
  if (file.empty()) throw InputError("the report's name is empty");
  if (fs::is_directory(file))
    throw InputError(file.string() + ": a folder, where a file's name is needed");
  if (access(fs::absolute(file).parent_path().c_str(), W_OK) != 0) fail(file, "write it");
}

void refuse_to_overwrite(const fs::path& output, std::span<const fs::path> inputs) {
  for (const auto& input : inputs) {
    if (std::error_code absent; equivalent(input, output, absent)) {
      throw InputError(
          output.string() +
          ": this is an input, and would be overwritten\n  hint: write to another file");
    }
  }
}

fs::path new_results_folder(std::string_view prefix) {
  const fs::path parent = "kerf-results";
  const auto stem = fmt::format("{}-{:%Y%m%d-%H%M%S}", prefix, fmt::gmtime(std::time(nullptr)));
  std::error_code error;
  fs::create_directories(parent, error);
  for (int attempt = 1; !error; ++attempt) {
    auto folder = parent / (attempt == 1 ? stem : fmt::format("{}-{}", stem, attempt));
    if (fs::create_directory(folder, error)) return folder;
  }
  throw InputError(
      fmt::format("{}: cannot create it: {}\n  hint: run from a folder you can write to",
                  parent.string(), error.message()));
}

fs::path installed_file(const fs::path& relative) {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / relative;
}

}  // namespace kerf
