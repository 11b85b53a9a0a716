#include "reports/report_file.hpp"

#include <fmt/format.h>

#include <set>

#include "reports/files.hpp"
#include "reports/format.hpp"
#include "reports/json.hpp"

namespace kerf {
namespace {

// Copying and printing JSON recurse, so a deep document would overflow the stack.
constexpr int kDepthLimit = 64;

/// Refuses what a parser would accept but silently lose or choke on, before a tree is built.
class Vetter : public nlohmann::json_sax<Json> {
 public:
  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }
  bool key(string_t& name) override {
    if (keys_.back().insert(name).second) return true;
    throw InputError(fmt::format("the key \"{}\" stands twice in one object", printable(name)));
  }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view text = error.what();
    throw InputError("not valid JSON: " +
                     shorten(printable(text.substr(text.find("] ") + 2)), 240));
  }
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }

 private:
  bool enter() {
    if (keys_.size() == kDepthLimit) {
      throw InputError(fmt::format("nested more than {} levels deep", kDepthLimit));
    }
    keys_.emplace_back();
    return true;
  }
  bool leave() {
    keys_.pop_back();
    return true;
  }

  std::vector<std::set<std::string>> keys_;
};

}  // namespace

std::string_view kerf_version() { return KERF_VERSION; }

Json parse_json(std::string_view text, const std::string& name) {
  try {
    if (text.empty()) throw InputError("the file is empty");
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
      throw InputError("the file is UTF-16\n  hint: save it as UTF-8");
    }
    Vetter vetter;
    Json::sax_parse(text, &vetter, Json::input_format_t::json, true, true);
    return Json::parse(text, nullptr, true, true);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name, error.what()));
  }
}

void write_report(const std::filesystem::path& path, std::string_view kind, const Json& body) {
  Json json = {{"schema_version", kSchemaVersion}, {"kind", kind}, {"kerf_version", KERF_VERSION}};
  json.update(body);
  write_file(path, json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n');
}

void write_report(const std::filesystem::path& path, const RunReport& report) {
  write_report(path, "run", report);
}

void write_report(const std::filesystem::path& path, const Diagnosis& diagnosis) {
  write_report(path, "diagnosis", diagnosis);
}

std::string report_kind(const Json& json, const std::string& name) {
  if (!json.contains("schema_version") || !json["schema_version"].is_number_integer() ||
      !json.contains("kind") || !json["kind"].is_string()) {
    throw InputError(name + ": not a kerf report: it has no schema_version and kind");
  }
  if (const auto version = json["schema_version"].get<std::int64_t>(); version > kSchemaVersion) {
    throw InputError(
        fmt::format("{}: written by a newer kerf (schema version {}; this kerf reads up to {})\n"
                    "  hint: upgrade kerf",
                    name, version, kSchemaVersion));
  }
  return json["kind"].get<std::string>();
}

RunReport to_run_report(const Json& json, const std::string& name) {
  if (const auto kind = report_kind(json, name); kind != "run") {
    throw InputError(
        fmt::format("{}: a {} report, where one from `kerf run` is needed", name, printable(kind)));
  }
  try {
    if (!json.contains("cases")) throw FieldError("cases", "missing");
    return json.get<RunReport>();
  } catch (const FieldError& error) {
    throw InputError(fmt::format("{}: {}", name, error.what()));
  }
}

RunReport read_run_report(const std::filesystem::path& path) {
  return to_run_report(parse_json(read_file(path, kReportLimitBytes), path), path);
}

}  // namespace kerf
