#include "harness/runner/command.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <cmath>
#include <regex>
#include <thread>

#include "harness/runner/child.hpp"
#include "harness/runner/number_text.hpp"
#include "reports/format.hpp"

namespace kerf {
namespace {

// std::regex recurses for each character that it matches, and a longer line could overflow the
// stack.
constexpr std::size_t kSearchedColumns = 4096;

template <class T>
T choose(const ConfigNode& node, const std::vector<std::pair<std::string, T>>& choices) {
  const auto name = node.text();
  std::vector<std::string> names;
  for (const auto& [known, value] : choices) {
    if (known == name) return value;
    names.push_back(known);
  }
  node.fail("unknown value" + suggest(name.substr(0, 80), names));
}

void parse_time(const ConfigNode& time, Command& command) {
  time.allow_only({"printed", "unit", "range"});
  if (const auto range = time.find("range")) {
    if (time.keys().size() > 1) time.fail(R"(give either "range", or "printed" with "unit")");
    command.range = range->text();
    return;
  }
  const auto printed = time.at("printed");
  command.printed = printed.text();
  try {
    if (std::regex(*command.printed).mark_count() == 0) {
      printed.fail(
          "the pattern has no group\n  hint: put the number in brackets: took ([0-9.]+) ms");
    }
  } catch (const std::regex_error& error) {
    printed.fail(fmt::format("not a regular expression: {}", error.what()));
  }
  command.printed_unit_ns =
      choose<double>(time.at("unit"), {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}});
}

void parse_output(const ConfigNode& output, const std::string& precision, Command& command) {
  if (precision == "fp32") command.raw_type = RawType::float32;
  if (precision == "fp64") command.raw_type = RawType::float64;
  if (!output.is_object()) {
    command.output = command.folder / output.text();
    return;
  }
  output.allow_only({"file", "raw"});
  command.output = command.folder / output.at("file").text();
  command.raw_type = choose<RawType>(output.at("raw"), {{"float16", RawType::float16},
                                                        {"float32", RawType::float32},
                                                        {"float64", RawType::float64}});
}

/// The first group of `match`, or the whole number of which it caught only a part: [0-9.]+ stops
/// short in 1.5e-03 and in 1,250. A comma that the pattern itself matched is a separator.
std::string whole_number(std::string_view line, const std::cmatch& match) {
  static const std::regex plain(R"([\d.]*\d([eEdD][+-]?\d+)?)");
  static const std::regex with_commas(R"(([\d.]*\d,)*[\d.]*\d([eEdD][+-]?\d+)?)");
  const bool has_comma = std::find(match[0].first, match[0].second, ',') != match[0].second;
  for (std::cregex_iterator it(line.begin(), line.end(), has_comma ? plain : with_commas), end;
       it != end; ++it) {
    const auto& found = (*it)[0];
    if (found.first <= match[1].first && found.second >= match[1].second) return found;
  }
  return match[1];
}

std::optional<std::string> last_printed(std::string_view output, const std::regex& pattern) {
  while (!output.empty()) {
    auto line = pop_last_line(output);
    line.remove_prefix(line.size() - std::min(line.size(), kSearchedColumns));
    std::cmatch last;
    for (std::cregex_iterator it(line.begin(), line.end(), pattern), end; it != end; ++it)
      last = *it;
    if (!last.empty()) return whole_number(line, last);
  }
  return std::nullopt;
}

/// Changes whenever the file is written or replaced.
std::optional<std::tuple<ino_t, time_t, long>> version_of(const std::filesystem::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return std::tuple(status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

}  // namespace

Command parse_command(const ConfigNode& entry, const std::filesystem::path& config_folder,
                      const std::string& precision) {
  Command command{.folder = config_folder};
  const auto arguments = entry.at("command");
  try {
    for (const auto& argument : arguments.items()) command.arguments.push_back(argument.text());
  } catch (const InputError& error) {
    throw InputError(error.what() +
                     std::string("\n  hint: no shell runs it: write [\"./solver\", \"64\"]"));
  }
  if (const auto environment = entry.find("env")) {
    for (const auto& name : environment->keys())
      command.environment[name] = environment->at(name).text();
  }
  if (const auto time = entry.find("time")) parse_time(*time, command);
  if (const auto output = entry.find("output")) parse_output(*output, precision, command);
  return command;
}

CommandRun run_command(const Command& command,
                       const std::map<std::string, std::string>& environment, double timeout_s) {
  ChildOptions options{.arguments = command.arguments,
                       .environment = environment,
                       .folder = command.folder,
                       .timeout_s = timeout_s};
  for (const auto& [name, value] : command.environment) options.environment[name] = value;
  ChildResult result;
  try {
    result = run_child(options);
  } catch (const InputError& error) {
    throw CommandFailed(error.what());
  }
  if (!result.failure.empty())
    throw CommandFailed("the program " + result.failure, result.output_tail);
  if (!command.printed) return {result.wall_ns, result.output_tail};
  const auto printed = last_printed(result.output, std::regex(*command.printed));
  if (!printed)
    throw CommandFailed("the program printed nothing like /" + *command.printed + '/',
                        result.output_tail);
  const auto number = parse_number(*printed);
  if (!number || !std::isfinite(*number) || *number <= 0) {
    throw CommandFailed(fmt::format("the printed time \"{}\" is not a positive number", *printed),
                        result.output_tail);
  }
  return {*number * command.printed_unit_ns, result.output_tail};
}

std::optional<Answer> run_for_answer(const Command& command,
                                     const std::map<std::string, std::string>& environment,
                                     double timeout_s) {
  const auto before = version_of(command.output);
  // File times tick every few ms, and a rewrite within one tick would look like no write.
  if (before) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  const auto run = run_command(command, environment, timeout_s);
  if (command.output.empty()) return std::nullopt;
  const auto after = version_of(command.output);
  if (!after || after == before) {
    throw CommandFailed(
        fmt::format("the program did not write {}{}", command.output.filename().string(),
                    after ? " (the file there is from before)" : ""),
        run.output_tail);
  }
  try {
    return read_answer(command.output, command.raw_type);
  } catch (const InputError& error) {
    throw CommandFailed(error.what());
  }
}

}  // namespace kerf
