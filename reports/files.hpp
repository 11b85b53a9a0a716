#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <span>
#include <string>
#include <string_view>

namespace kerf {

/// Throws InputError, naming the file, if it cannot be read or is longer than `limit_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t limit_bytes);

/// Replaces `path` in one step, so that a reader or a crash never meets half a file. "-" is
/// standard output. Throws InputError, naming the file.
void write_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);
void write_file(const std::filesystem::path& path, std::string_view text);

bool is_standard_output(const std::filesystem::path& path);
/// Standard output, a pipe or a device, which can take a report only once.
bool is_stream(const std::filesystem::path& path);

/// Throws InputError if a file cannot be written there, so that no work is done in vain.
void require_writable_file(const std::filesystem::path& file);

/// Throws InputError if writing `output` would destroy one of `inputs`.
void refuse_to_overwrite(const std::filesystem::path& output,
                         std::span<const std::filesystem::path> inputs);

/// Creates kerf-results/PREFIX-DATE-TIME, with a number after it if that is taken.
std::filesystem::path new_results_folder(std::string_view prefix);

/// `relative` below the prefix that this program runs from: "bin/kerf-workloads".
std::filesystem::path installed_file(const std::filesystem::path& relative);

}  // namespace kerf
