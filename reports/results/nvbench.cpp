#include <fmt/format.h>

#include <cstring>
#include <numeric>

#include "reports/files.hpp"
#include "reports/report_file.hpp"
#include "reports/results/readers.hpp"

namespace kerf {

namespace fs = std::filesystem;

namespace {

constexpr int kNoDevice = -1;
constexpr double kNsPerSecond = 1e9;

/// A state's summaries, as "TAG" for a tag's value and "TAG.NAME" for its other data.
class Summaries {
 public:
  explicit Summaries(const Json& state) {
    for_each_item(state, "summaries", [&](const std::string& key, const Json& summary) {
      if (!summary.contains("tag")) return add_untagged(key, summary);
      const auto tag = required_field<std::string>(summary, "tag");
      for_each_item(summary, "data", [&](const std::string&, const Json& datum) {
        const auto name = required_field<std::string>(datum, "name");
        add(name == "value" ? tag : tag + '.' + name, datum);
      });
    });
  }

  [[nodiscard]] std::string text(const std::string& key) const {
    const auto found = values_.find(key);
    return found == values_.end() ? "" : found->second;
  }

  [[nodiscard]] std::optional<double> number(const std::string& key) const {
    const std::string digits = text(key);
    char* end = nullptr;
    const double value = std::strtod(digits.c_str(), &end);
    if (digits.empty() || *end != '\0' || !std::isfinite(value)) return std::nullopt;
    return value;
  }

  [[nodiscard]] std::int64_t count(const std::string& key) const {
    return static_cast<std::int64_t>(std::clamp(number(key).value_or(0), 0.0, 1e15));
  }

 private:
  void add(const std::string& key, const Json& datum) {
    const Json& value = datum.at("value");
    values_[key] = value.is_string() ? value.get<std::string>() : value.dump();
  }

  /// The layout of 2021 has titles in place of tags.
  void add_untagged(const std::string& title, const Json& summary) {
    static const std::map<std::string, std::string> kTags{
        {"Average GPU Time (Cold)", "nv/cold/time/gpu/mean"},
        {"GPU Relative Standard Deviation (Cold)", "nv/cold/time/gpu/stdev/relative"},
        {"Number of Samples (Cold)", "nv/cold/sample_size"},
        {"Average GPU Time (Batch)", "nv/batch/time/gpu/mean"}};
    if (kTags.contains(title)) add(kTags.at(title), summary.at("value"));
  }

  std::map<std::string, std::string> values_;
};

/// The samples that --jsonbin wrote. Files get renamed and overwritten by later runs, so only
/// those with the count and the mean that the JSON states are taken.
std::vector<double> read_samples_ns(const Summaries& summaries, const std::string& measure,
                                    double mean_ns, const fs::path& json_path) {
  const auto tag = fmt::format("nv/json/bin:nv/{}/sample_times", measure);
  const fs::path stored = summaries.text(tag + ".filename");
  const auto count = static_cast<std::size_t>(summaries.count(tag + ".size"));
  if (count == 0) return {};
  for (const fs::path& path :
       {fs::path(json_path.string() + "-bin") / stored.filename(),
        json_path.parent_path() / stored.parent_path().filename() / stored.filename(), stored}) {
    std::error_code absent;
    if (fs::file_size(path, absent) != count * sizeof(float)) continue;
    const std::string bytes = read_file(path, kReportLimitBytes);
    std::vector<float> seconds(bytes.size() / sizeof(float));
    std::memcpy(seconds.data(), bytes.data(), seconds.size() * sizeof(float));
    std::vector<double> samples(seconds.begin(), seconds.end());
    for (double& sample : samples) sample *= kNsPerSecond;
    const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
    if (std::abs(mean - mean_ns) <= 1e-6 * mean_ns) return samples;
  }
  return {};
}

void read_time(const Json& state, const fs::path& path, CaseResult& result, Results& results) {
  const Summaries summaries(state);
  for (const auto& [measure, clock] :
       {std::pair{"cold", "gpu"}, std::pair{"cpu_only", "cpu"}, std::pair{"batch", "gpu"}}) {
    const auto time = fmt::format("nv/{}/time/{}/", measure, clock);
    const auto mean = summaries.number(time + "mean");
    if (!mean) continue;
    const auto median = summaries.number(time + "median");
    const auto samples = read_samples_ns(summaries, measure, *mean * kNsPerSecond, path);
    result.time_ns = !samples.empty()
                         ? one_process(samples)
                         : one_process(median.value_or(*mean) * kNsPerSecond,
                                       summaries.count(fmt::format("nv/{}/sample_size", measure)),
                                       summaries.number(time + "stdev/relative"));
    results.means[result.id] = {*mean * kNsPerSecond, samples.empty() && !median};
    result.params["measure"] = {std::string(measure)};
    break;
  }
  if (const auto mhz = static_cast<int>(summaries.count("nv/cold/sm_clock_rate/mean") / 1000000)) {
    result.conditions = Conditions{.min_sm_clock_mhz = mhz, .max_sm_clock_mhz = mhz};
  }
}

/// "Device=0 N=4" is "N=4": the same GPU may have another index on the other side.
std::string without_device(const std::string& state) {
  if (!state.starts_with("Device=")) return state;
  const auto space = state.find(' ');
  return space == std::string::npos ? "" : state.substr(space + 1);
}

Selection read_selection(const Json& json) {
  Selection selection;
  if (!json.contains("meta") || !json["meta"].is_object()) return selection;
  const auto words = field_or<std::vector<std::string>>(json["meta"], "argv", {});
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string& flag = words[i - 1];
    if (flag == "-b" || flag == "--benchmark") selection.benchmarks += words[i] + '\n';
    if (flag == "-a" || flag == "--axis") selection.axes += words[i] + '\n';
    if (flag == "-d" || flag == "--device" || flag == "--devices") {
      selection.devices += words[i] + '\n';
    }
  }
  return selection;
}

/// Cases on the second and later cards of one model get a suffix, so that they stay apart.
void name_cards(std::vector<Results>& devices) {
  std::map<std::string, int> cards;
  for (Results& results : devices) {
    const auto& gpu = results.report.machine.gpu;
    const int card = gpu ? ++cards[gpu->name] : 1;
    if (card == 1) continue;
    for (CaseResult& result : results.report.cases) {
      auto mean = results.means.extract(result.id);
      result.id += fmt::format(" (card {})", card);
      if (mean) results.means[result.id] = mean.mapped();
    }
  }
}

}  // namespace

std::vector<Results> read_nvbench(const Json& json, const fs::path& path) {
  std::map<int, Gpu> gpus;
  for_each_item(json, "devices", [&](const std::string&, const Json& device) {
    Gpu& gpu = gpus[required_field<int>(device, "id")];
    gpu.name = required_field<std::string>(device, "name");
    read_field(device, "number_of_sms", gpu.sm_count);
    read_field(device, "global_memory_size", gpu.memory_bytes);
    read_field(device, "l2_cache_size", gpu.l2_bytes);
  });

  std::map<int, Results> by_device;
  std::map<std::pair<int, std::string>, std::size_t> namesakes;
  for_each_item(json, "benchmarks", [&](const std::string&, const Json& benchmark) {
    const auto name = required_field<std::string>(benchmark, "name");
    for_each_item(benchmark, "states", [&](const std::string& key, const Json& state) {
      const int device = field_or(state, "device", kNoDevice);
      Results& results = by_device[device];
      const std::string axes = without_device(field_or(state, "name", key));
      const std::string id = axes.empty() ? name : name + '/' + axes;
      CaseResult& result = results.report.cases.emplace_back(
          CaseResult{.id = numbered(id, ++namesakes[{device, id}]), .workload = name});
      if (!field_or(state, "is_skipped", false)) return read_time(state, path, result, results);
      result.reason = field_or<std::string>(state, "skip_reason", "no reason given");
      // NVBench records a benchmark that threw as skipped, with this reason.
      const bool threw = result.reason->starts_with("Unexpected e");
      result.status = threw ? Status::failed : Status::skipped;
      if (!threw) result.skip_cause = SkipCause::benchmark;
    });
  });
  if (by_device.empty()) by_device[kNoDevice];

  std::vector<Results> devices;
  for (auto& [device, results] : by_device) {
    results.tool = Tool::nvbench;
    results.selection = read_selection(json);
    if (gpus.contains(device)) results.report.machine.gpu = gpus.at(device);
    devices.push_back(std::move(results));
  }
  name_cards(devices);
  return devices;
}

}  // namespace kerf
