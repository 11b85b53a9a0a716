#pragma once

#include <filesystem>
#include <string_view>

#include "harness/trace/trace.hpp"

namespace kerf {

/// Whether a file that starts with these bytes (eight are enough) is one of kerf's own traces.
bool is_trace_file(std::string_view first_bytes);

/// Reads a `*.kerf` file. One that ends early gives the records it has, with Trace::cut set.
/// Throws InputError, naming the file, if it is damaged, no trace, or from a newer format.
Trace read_trace_file(const std::filesystem::path& path);

}  // namespace kerf
