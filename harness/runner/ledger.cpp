#include "harness/runner/ledger.hpp"

#include <algorithm>

#include "harness/monitor/gpu_monitor.hpp"
#include "reports/interval.hpp"
#include "reports/report_file.hpp"
#include "reports/statistics.hpp"

namespace kerf {
namespace {

Throughput rates(const protocol::DeclaredWork& work, double time_ns) {
  const auto per_second = [&](double amount) {
    return amount > 0 ? std::optional(amount / time_ns * 1e9) : std::nullopt;
  };
  return {.unit = work.units > 0 ? std::optional(work.unit) : std::nullopt,
          .units_per_s = per_second(work.units),
          .flops_per_s = per_second(work.flops),
          .bytes_per_s = per_second(work.bytes)};
}

void set_shares(CaseResult& result, const Ceilings& ceilings, const Gpu& gpu) {
  auto& throughput = *result.throughput;
  if (throughput.flops_per_s && (result.precision == "fp32" || result.precision == "fp64")) {
    throughput.flops_share =
        *throughput.flops_per_s /
        (result.precision == "fp32" ? ceilings.fp32_flops_per_s : ceilings.fp64_flops_per_s);
  }
  if (!throughput.bytes_per_s) return;
  const double moved = *throughput.bytes_per_s * result.time_ns->median * 1e-9;
  const double held =
      result.peak_device_bytes ? static_cast<double>(*result.peak_device_bytes) : moved;
  const auto cache = result.params.find("cache");
  // After a cold start, only data that is read again and again comes from the cache.
  const bool reused =
      cache == result.params.end() || cache->second != Scalar{"cold"} || moved > 4 * held;
  throughput.fits_in_l2 =
      reused && std::min(moved, held) <= static_cast<double>(gpu.l2_bytes.value_or(0));
  throughput.memory_share =
      *throughput.bytes_per_s /
      (*throughput.fits_in_l2 ? ceilings.l2_bytes_per_s : ceilings.memory_bytes_per_s);
}

}  // namespace

void add_process(std::optional<Timing>& timing, const Timing& process) {
  if (!timing) {
    timing = process;
    return;
  }
  const auto before = static_cast<double>(timing->process_medians.size());
  if (timing->noise && process.noise)
    timing->noise = (*timing->noise * before + *process.noise) / (before + 1);
  timing->samples += process.samples;
  timing->process_medians.push_back(process.median);
  timing->median = median(timing->process_medians);
  const auto interval = process_interval(timing->process_medians);
  timing->low = interval.low;
  timing->high = interval.high;
}

Ledger::Ledger(RunReport head, const std::vector<Task>& tasks) : report_(std::move(head)) {
  for (const auto& task : tasks) {
    const auto& [id, workload, variant, precision, processor, params] = task.planned;
    index_[id] = report_.cases.size();
    report_.cases.push_back({id, workload, variant, precision,
                             task.may_need_no_gpu() ? Processor::unknown : processor, params});
  }
}

bool Ledger::sound(const std::string& id) const { return !faulted_.contains(id); }

void Ledger::record(const protocol::Outcome& outcome) {
  auto& result = (*this)[outcome.id];
  const auto end = [&](Status status, const std::optional<std::string>& reason) {
    faulted_.insert(outcome.id);
    // A wrong answer stays the reason, whatever happens after it.
    if (result.status == Status::failed) return;
    result.status = status;
    result.reason = reason;
    result.skip_cause = outcome.skip_cause;
  };
  if (outcome.status != Status::ok) {
    end(outcome.status, outcome.reason);
  } else if (outcome.time_ns && !(outcome.time_ns->median > 0)) {
    end(Status::failed, "it took no time");
  } else if (outcome.time_ns) {
    add_process(result.time_ns, *outcome.time_ns);
    if (outcome.work) result.throughput = rates(*outcome.work, result.time_ns->median);
    if (outcome.conditions) {
      merge(result.conditions ? *result.conditions : result.conditions.emplace(),
            *outcome.conditions);
    }
  }
  if (!outcome.outputs.empty()) result.outputs = outcome.outputs;
  if (outcome.check) result.check = outcome.check;
  if (outcome.check && !outcome.check->passed) {
    result.status = Status::failed;
    result.reason = protocol::wrong_answer(*outcome.check);
  }
  started_.insert(outcome.id);
  unsaved_ = true;
}

void Ledger::adopt(const CaseResult& result) {
  (*this)[result.id] = result;
  started_.insert(result.id);
  const bool only_wrong = result.check && !result.check->passed;
  if (result.status != Status::ok && !only_wrong) faulted_.insert(result.id);
}

void Ledger::note(const std::string& text) {
  if (std::ranges::count(report_.notes, text) == 0) report_.notes.push_back(text);
}

void Ledger::update_shares() {
  if (!report_.ceilings || !report_.machine.gpu) return;
  for (auto& result : report_.cases) {
    if (result.processor == Processor::gpu && result.throughput && result.time_ns) {
      set_shares(result, *report_.ceilings, *report_.machine.gpu);
    }
  }
}

void Ledger::save_if_due() {
  if (unsaved_ && Clock::now() >= next_save_) save();
}

void Ledger::save() {
  // With nothing to say yet, it would only destroy an earlier report of that name.
  if (path_.empty() || (started_.empty() && !report_.complete)) return;
  const auto start = Clock::now();
  report_.traces.clear();
  for (const auto& file : traces_) report_.traces.push_back(path_from_report(file, path_));
  auto saved = report_;
  std::erase_if(saved.cases,
                [&](const CaseResult& result) { return !started_.contains(result.id); });
  write_report(path_, saved);
  unsaved_ = false;
  next_save_ = Clock::now() + 20 * (Clock::now() - start);
}

}  // namespace kerf
