#include "harness/runner/shard.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <regex>

#include "harness/profile/capture_options.hpp"
#include "reports/error.hpp"
#include "reports/format.hpp"
#include "reports/report_file.hpp"

namespace kerf {

namespace fs = std::filesystem;

namespace {

std::optional<int> first_set(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name)) return std::atoi(value);
  }
  return std::nullopt;
}

/// Each task of a job array may itself have started several ranks.
ShardPlace place_from_launcher() {
  const auto array_id = first_set({"SLURM_ARRAY_TASK_ID"});
  const auto rank = launcher_rank();
  const auto ranks = launcher_size();
  if (!array_id && !(rank && ranks)) {
    throw InputError(
        "--shard: neither Slurm nor MPI gave this task a place\n  hint: give one, as --shard 0/4");
  }
  ShardPlace place{.index = rank && ranks ? *rank : 0, .count = rank && ranks ? *ranks : 1};
  if (array_id) {
    const int first = first_set({"SLURM_ARRAY_TASK_MIN"}).value_or(0);
    const int step = std::max(1, first_set({"SLURM_ARRAY_TASK_STEP"}).value_or(1));
    place.index += (*array_id - first) / step * place.count;
    place.count *= first_set({"SLURM_ARRAY_TASK_COUNT"}).value_or(0);
  }
  return place;
}

std::string gpu_of(const RunReport& report) {
  return report.machine.gpu ? printable(report.machine.gpu->name) : "no GPU";
}

void require_one_of_each(const std::vector<RunReport>& shards, const std::vector<fs::path>& files) {
  std::map<int, std::string> seen;
  for (std::size_t i = 0; i < shards.size(); ++i) {
    const auto name = files[i].string();
    const auto& shard = shards[i].shard;
    if (!shard) throw InputError(name + ": not a shard: it was run without --shard");
    const auto& first = *shards.front().shard;
    if (shard->count != first.count || shards[i].plan_digest != shards.front().plan_digest) {
      throw InputError(
          fmt::format("{}: a shard of another run than {}", name, files.front().string()));
    }
    if (const auto [other, is_new] = seen.emplace(shard->index, name); !is_new) {
      throw InputError(fmt::format("{} and {} overlap: both are shard {}/{}", other->second, name,
                                   shard->index, shard->count));
    }
    if (!shards[i].complete) {
      throw InputError(fmt::format(
          "{0}: shard {1}/{2} was cut off\n  hint: repeat its command with --resume {0}", name,
          shard->index, shard->count));
    }
  }
  const int count = shards.front().shard->count;
  std::vector<std::string> missing;
  for (int index = 0; index < count && missing.size() < 100; ++index) {
    if (!seen.contains(index)) missing.push_back(fmt::format("{}/{}", index, count));
  }
  if (!missing.empty())
    throw InputError(fmt::format("missing shards: {}", fmt::join(missing, ", ")));
}

}  // namespace

ShardPlace parse_shard(const std::string& text) {
  ShardPlace place;
  if (std::smatch match;
      text.size() < 20 && std::regex_match(text, match, std::regex(R"((\d{1,6})/(\d{1,6}))"))) {
    place = {std::stoi(match[1]), std::stoi(match[2])};
  } else if (text == "auto") {
    place = place_from_launcher();
  } else {
    throw InputError("--shard: expected I/N or auto, found " + printable(text));
  }
  if (place.index < 0 || place.index >= place.count) {
    throw InputError(fmt::format("--shard: there is no shard {}/{}: they count from 0", place.index,
                                 place.count));
  }
  place.local_rank = first_set({"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK",
                                "MPI_LOCALRANKID", "LOCAL_RANK", "SLURM_LOCALID"})
                         .value_or(0);
  return place;
}

std::string path_from_report(const fs::path& file, const fs::path& report) {
  return fs::proximate(fs::absolute(file), fs::absolute(report).parent_path());
}

void require_same_setting(const RunReport& report, const std::string& name, const RunReport& other,
                          const std::string& other_name) {
  if (report.machine.gpu && other.machine.gpu && gpu_of(report) != gpu_of(other)) {
    throw InputError(fmt::format("{} was measured on {}, and {} on {}", name, gpu_of(report),
                                 other_name, gpu_of(other)));
  }
  const bool used_cpu =
      std::ranges::count(report.cases, Processor::cpu, &CaseResult::processor) > 0;
  if (used_cpu && report.machine.cpu && other.machine.cpu &&
      report.machine.cpu != other.machine.cpu) {
    throw InputError(fmt::format("{} has cases timed on {}, and {} ran on {}", name,
                                 printable(*report.machine.cpu), other_name,
                                 printable(*other.machine.cpu)));
  }
  if (report.commit != other.commit) {
    throw InputError(fmt::format("{} is of commit {}, and {} of {}", name,
                                 printable(report.commit.value_or("unknown")), other_name,
                                 printable(other.commit.value_or("unknown"))));
  }
}

RunReport merge_shards(const std::vector<fs::path>& files, const fs::path& target) {
  std::vector<RunReport> shards;
  shards.reserve(files.size());
  for (const auto& file : files) shards.push_back(read_run_report(file));
  require_one_of_each(shards, files);

  // A shard with no GPU case says nothing of the GPU.
  const auto has_gpu = [](const RunReport& report) {
    return std::pair(report.machine.gpu.has_value(), report.ceilings.has_value());
  };
  const auto lead = std::ranges::max_element(shards, {}, has_gpu) - shards.begin();
  RunReport merged = shards[lead];
  merged.shard.reset();
  merged.cases.clear();
  merged.traces.clear();
  std::map<std::string, CaseResult> by_id;
  for (std::size_t i = 0; i < shards.size(); ++i) {
    require_same_setting(shards[i], files[i], shards[lead], files[lead]);
    for (auto& result : shards[i].cases) {
      if (!by_id.emplace(result.id, result).second) {
        throw InputError(fmt::format("{} overlaps another shard in {}", files[i].string(),
                                     printable(result.id)));
      }
    }
    for (const auto& trace : shards[i].traces) {
      merged.traces.push_back(path_from_report(files[i].parent_path() / trace, target));
    }
    for (const auto& note : shards[i].notes) {
      if (std::ranges::count(merged.notes, note) == 0) merged.notes.push_back(note);
    }
  }
  for (const auto& id : shards[lead].shard->all_cases) {
    const auto found = by_id.find(id);
    if (found == by_id.end()) throw InputError("no shard has the case " + printable(id));
    merged.cases.push_back(std::move(found->second));
  }
  return merged;
}

}  // namespace kerf
