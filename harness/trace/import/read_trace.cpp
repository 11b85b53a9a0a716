#include "harness/trace/import/read_trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "harness/trace/import/kineto.hpp"
#include "harness/trace/import/nsys.hpp"
#include "harness/trace/trace_file.hpp"
#include "reports/error.hpp"
#include "reports/format.hpp"

namespace kerf {
namespace {

namespace fs = std::filesystem;

enum class Format : std::uint8_t { empty, kerf, sqlite, nsys_report, json, utf16, foreign };

/// Leaves `input` after any byte order mark.
Format format_of(const fs::path& path, import::Input& input) {
  if (input.peek(3).starts_with("\xEF\xBB\xBF")) input.skip(3);
  const auto start = input.peek(4096);
  if (is_trace_file(start)) return Format::kerf;
  if (start.starts_with("SQLite format 3")) return Format::sqlite;
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) return Format::utf16;
  const auto first = start.find_first_not_of(" \t\r\n");
  if (first == start.npos) return start.size() < 4096 ? Format::empty : Format::json;
  if (start[first] == '{' || start[first] == '[') return Format::json;
  const bool is_report = start.starts_with("NVIDIA Tegra Profiler Report") ||
                         path.extension() == ".nsys-rep" || path.extension() == ".qdrep";
  return is_report ? Format::nsys_report : Format::foreign;
}

std::string shell_quote(std::string_view word) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) || std::strchr("_./-", c); };
  if (std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + '\'';
}

std::string export_hint(const fs::path& path) {
  const fs::path report = path.string().starts_with('-') ? "." / path : path;
  const auto exported = shell_quote(fs::path(report).replace_extension(".sqlite").string());
  return fmt::format(
      "only Nsight Systems can read its own reports\n"
      "  hint: export it, and give kerf {0}:\n"
      "    nsys export --type sqlite --output {0} {1}",
      printable(exported), printable(shell_quote(report.string())));
}

/// Empty for a trace of kerf's own, whose reader names the file in its errors.
std::optional<Trace> import_trace(const fs::path& path) {
  import::Input input(path);
  const Format format = format_of(path, input);
  if (format == Format::kerf || format == Format::sqlite) {
    if (input.is_gzipped()) {
      throw InputError("only Kineto traces can be read gzipped\n  hint: gunzip it first");
    }
    if (!fs::is_regular_file(path)) throw InputError("only Kineto traces can come through a pipe");
  }
  switch (format) {
    case Format::kerf:
      return std::nullopt;
    case Format::sqlite:
      return import::read_nsys(import::Database(path));
    case Format::json:
      return import::read_kineto(input);
    case Format::nsys_report:
      throw InputError(export_hint(path));
    case Format::empty:
      throw InputError("the file is empty");
    case Format::utf16:
      throw InputError("the text is UTF-16\n  hint: convert it with `iconv -f UTF-16 -t UTF-8`");
    default:
      throw InputError(
          "not a trace\n  kerf reads its own traces, Kineto JSON (plain or gzipped) and Nsight "
          "Systems SQLite exports");
  }
}

/// A damaged file of such a name is reported, and not passed over: it may be a whole rank.
bool is_named_like_trace(const fs::path& path) {
  const std::string name = path.filename();
  return name.ends_with(".kerf") || name.ends_with(".sqlite") || name.ends_with(".json.gz") ||
         name.ends_with(".trace.json") || (name.starts_with("rank") && name.ends_with(".json"));
}

/// A report beside its export, or a gzipped trace beside its unpacked copy.
bool is_second_copy(const fs::path& path) {
  if (path.extension() == ".gz") return fs::exists(fs::path(path).replace_extension());
  return path.extension() == ".nsys-rep" && fs::exists(fs::path(path).replace_extension(".sqlite"));
}

std::vector<fs::path> traces_in(const fs::path& folder) {
  std::vector<fs::directory_entry> entries(fs::directory_iterator(folder), {});
  std::erase_if(entries,
                [](const auto& entry) { return entry.path().filename().string()[0] == '.'; });
  std::ranges::sort(entries, [](const auto& a, const auto& b) {
    return strverscmp(a.path().c_str(), b.path().c_str()) < 0;
  });
  std::vector<fs::path> traces;
  for (const auto& entry : entries) {
    if (entry.is_regular_file() && !is_second_copy(entry) && looks_like_trace(entry)) {
      traces.push_back(entry);
    }
  }
  if (!traces.empty()) return traces;
  for (const auto& entry : entries) {
    if (entry.is_directory() && !entry.is_symlink()) {
      std::ranges::move(traces_in(entry), std::back_inserter(traces));
    }
  }
  return traces;
}

}  // namespace

Trace read_trace(const fs::path& path) {
  std::optional<Trace> trace;
  try {
    trace = import_trace(path);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  } catch (const std::bad_alloc&) {
    throw InputError(fmt::format("{}: its records do not fit in memory", path.string()));
  }
  if (!trace) return read_trace_file(path);
  trace->source = path.string();
  return std::move(*trace);
}

bool looks_like_trace(const fs::path& path) try {
  import::Input input(path);
  switch (format_of(path, input)) {
    case Format::kerf:
    case Format::nsys_report:
      return true;
    case Format::sqlite:
      return import::is_nsys_export(import::Database(path));
    case Format::json:
      return import::has_trace_events(input);
    default:
      return is_named_like_trace(path);
  }
} catch (const InputError&) {
  return is_named_like_trace(path);
}

std::vector<fs::path> find_traces(const std::vector<fs::path>& paths) {
  std::vector<fs::path> traces;
  std::set<fs::path> seen;
  for (const auto& path : paths) {
    const auto found = fs::is_directory(path) ? traces_in(path) : std::vector{path};
    if (found.empty()) throw InputError(path.string() + ": this folder holds no trace");
    for (const auto& trace : found) {
      std::error_code unresolved;
      const auto real = fs::canonical(trace, unresolved);
      if (seen.insert(unresolved ? trace : real).second) traces.push_back(trace);
    }
  }
  return traces;
}

}  // namespace kerf
