#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "harness/trace/trace.hpp"

namespace kerf {

/// The first key of what `kerf export` writes, which must not be counted as a second trace.
inline constexpr std::string_view kExportMarker = "kerfExport";

/// Reads a trace of kerf's own, a Kineto trace (plain or gzipped) or a Nsight Systems SQLite
/// export, told apart by content. Throws InputError, naming the file and the cause, for anything
/// else. A sound trace with no GPU work is returned: whether that is an error depends on the rest.
Trace read_trace(const std::filesystem::path& path);

/// Whether the start of a file looks like a trace, and not like a report or anything else.
bool looks_like_trace(const std::filesystem::path& path);

/// `paths`, with each folder replaced by the traces in it or, if it has none, in its subfolders, in
/// natural order (rank 2 before rank 10). A file is listed once. Throws InputError for a folder
/// that holds no trace.
std::vector<std::filesystem::path> find_traces(const std::vector<std::filesystem::path>& paths);

}  // namespace kerf
