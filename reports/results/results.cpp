#include "reports/results/results.hpp"

#include <fmt/format.h>

#include <cstring>
#include <set>

#include "reports/files.hpp"
#include "reports/report_file.hpp"
#include "reports/results/readers.hpp"
#include "reports/statistics.hpp"

namespace kerf {

namespace fs = std::filesystem;

namespace {

/// Sound JSON, but not results.
class OtherJson : public InputError {
 public:
  using InputError::InputError;
};

bool has_key(std::string_view text, std::string_view key) {
  return text.find(fmt::format("\"{}\"", key)) != std::string_view::npos;
}

std::vector<Results> read_other_tool(const Json& json, const fs::path& path) {
  try {
    if (json.contains("devices")) return read_nvbench(json, path);
    return {read_google_benchmark(json)};
  } catch (const FieldError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

std::vector<Results> parse_results(std::string_view text, const fs::path& path) {
  const bool mend = has_key(text, "benchmarks") && !has_key(text, "schema_version") &&
                    (has_key(text, "context") || has_key(text, "real_time"));
  const MendedJson mended = mend ? mend_google_benchmark(text) : MendedJson{};
  const Json json = parse_json(mend ? mended.text : text, path);
  std::vector<Results> found;
  if (json.contains("benchmarks")) {
    found = read_other_tool(json, path);
  } else if (!json.contains("schema_version") || !json.contains("kind")) {
    throw OtherJson(fmt::format(
        "{}: not results from kerf run, Google Benchmark or NVBench{}", path.string(),
        json.contains("traceEvents") ? "\n  hint: it is a trace, which `kerf diagnose` reads"
                                     : ""));
  } else if (report_kind(json, path) != "run") {
    throw OtherJson(
        fmt::format("{}: a {} report, which holds no timed cases\n"
                    "  hint: `kerf run` writes the reports that can be compared",
                    path.string(), json["kind"].dump()));
  } else {
    found.push_back({.report = to_run_report(json, path)});
  }
  for (Results& results : found) {
    results.name = path;
    if (mended.cut) results.report.complete = false;
  }
  return found;
}

class FolderReader {
 public:
  explicit FolderReader(std::vector<std::string>& notes) : notes_(notes) {}

  void read(const fs::path& path) {
    if (fs::is_directory(path)) {
      // A link can lead back to a folder above it.
      if (!folders_.insert(fs::canonical(path)).second) return;
      for (const auto& entry : folder_entries(path)) read(entry);
    } else if (strcasecmp(path.extension().c_str(), ".json") == 0) {
      read_one(path);
    }
  }

  std::vector<Results> take() { return std::move(found_); }

 private:
  void read_one(const fs::path& path) {
    const std::string text = read_file(path, kReportLimitBytes);
    const std::string name = path.filename();
    if (!texts_.insert(std::hash<std::string>{}(text)).second) {
      notes_.push_back(name + " is a copy of another file, so it is not one more process.");
      return;
    }
    try {
      for (Results& results : parse_results(text, path)) found_.push_back(std::move(results));
    } catch (const OtherJson&) {
      notes_.push_back(name + " holds no results, and was left out.");
    }
  }

  std::vector<std::string>& notes_;
  std::vector<Results> found_;
  std::set<fs::path> folders_;
  std::set<std::size_t> texts_;
};

}  // namespace

std::string numbered(const std::string& name, std::size_t number) {
  return number == 1 ? name : fmt::format("{} ({})", name, number);
}

Timing one_process(double time_ns, std::int64_t samples, std::optional<double> noise) {
  return {.median = time_ns,
          .low = time_ns,
          .high = time_ns,
          .samples = samples,
          .noise = noise && std::isfinite(*noise) ? noise : std::nullopt,
          .process_medians = {time_ns}};
}

Timing one_process(const std::vector<double>& samples_ns) {
  const double centre = median(samples_ns);
  return one_process(centre, std::ssize(samples_ns), robust_deviation(samples_ns) / centre);
}

std::vector<fs::path> folder_entries(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> entries;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (!entry.path().filename().string().starts_with('.')) entries.push_back(entry.path());
  }
  if (error) {
    throw InputError(fmt::format("{}: cannot list it: {}", folder.string(), error.message()));
  }
  std::ranges::sort(entries, [](const fs::path& a, const fs::path& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return entries;
}

std::vector<Results> read_result_file(const fs::path& path) {
  return parse_results(read_file(path, kReportLimitBytes), path);
}

std::vector<Results> find_results(const fs::path& path, std::vector<std::string>& notes) {
  FolderReader reader(notes);
  reader.read(path);
  return reader.take();
}

std::vector<Results> read_results(const fs::path& path, std::vector<std::string>& notes) {
  if (!fs::is_directory(path)) return read_result_file(path);
  auto found = find_results(path, notes);
  if (found.empty()) {
    throw InputError(path.string() +
                     ": no .json file in it holds results from kerf run, Google Benchmark or "
                     "NVBench");
  }
  return found;
}

}  // namespace kerf
