#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "reports/diagnosis.hpp"
#include "reports/json_fwd.hpp"
#include "reports/run_report.hpp"

namespace kerf {

inline constexpr int kSchemaVersion = 1;
inline constexpr std::size_t kReportLimitBytes = std::size_t{512} << 20;

std::string_view kerf_version();

/// Parses JSON, with comments. Throws InputError with `name`, the line and the cause.
Json parse_json(std::string_view text, const std::string& name);

/// Writes `body` as strict JSON, after `schema_version`, `kind` and `kerf_version`.
void write_report(const std::filesystem::path& path, std::string_view kind, const Json& body);
void write_report(const std::filesystem::path& path, const RunReport& report);
void write_report(const std::filesystem::path& path, const Diagnosis& diagnosis);

/// The `kind` of a kerf report. Throws InputError for other JSON, or for a newer kerf's report.
std::string report_kind(const Json& json, const std::string& name);

/// Throws InputError, naming the file and the field, unless `json` is a whole run report.
RunReport to_run_report(const Json& json, const std::string& name);
RunReport read_run_report(const std::filesystem::path& path);

}  // namespace kerf
