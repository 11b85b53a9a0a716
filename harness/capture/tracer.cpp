#include "harness/capture/tracer.hpp"

#include <cupti_driver_cbid.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "harness/capture/api_names.hpp"
#include "harness/capture/host/host_sampler.hpp"
#include "harness/capture/launch_call.hpp"
#include "harness/capture/system.hpp"

namespace kerf::capture {
namespace {

constexpr std::array kKinds = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                               CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET,
                               CUPTI_ACTIVITY_KIND_OVERHEAD};
constexpr std::array kApis = {std::pair{CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_ACTIVITY_KIND_RUNTIME},
                              std::pair{CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_ACTIVITY_KIND_DRIVER}};
/// A harmless call that we make ourselves, to see whether its record comes back.
constexpr CUpti_CallbackId kProbe = CUPTI_DRIVER_TRACE_CBID_cuDriverGetVersion;

/// CUPTI's buffer callbacks take no argument of ours.
Tracer* the_tracer = nullptr;

ApiNames calls_to_trace() {
  ApiNames names;
  for (const auto& [domain, kind] : kApis) {
    cupti().each_api(domain, [&, of = kind](CUpti_CallbackId id, std::string_view name) {
      // CUDA 13 compiles <<<...>>> to __cudaLaunchKernel.
      const std::string_view plain = api_name(name.substr(name.starts_with("__") ? 2 : 0));
      if (is_worth_tracing(plain)) names[{of, id}] = plain;
    });
  }
  return names;
}

/// CUPTI's clock is the trace's, except under WSL.
std::int64_t clock_offset_ns() {
  std::uint64_t stamp = 0;
  cupti().check(cupti().cuptiGetTimestamp(&stamp), "trace");
  const std::int64_t offset_ns = now_ns() - static_cast<std::int64_t>(stamp);
  return std::abs(offset_ns) > 1'000'000'000 ? offset_ns : 0;
}

void switch_on(CUpti_ActivityAttribute attribute) {
  std::uint8_t on = 1;
  std::size_t size = sizeof on;
  cupti().check(cupti().cuptiActivitySetAttribute(attribute, &size, &on), "trace");
}

}  // namespace

void Tracer::on_start() {
  const Cupti& api = cupti();
  the_tracer = this;
  api.check(api.cuptiSetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM), "trace");
  switch_on(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER);
  switch_on(CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER);
  api_names_ = calls_to_trace();
  translator_.emplace(catalog_, launched_, api_names_, clock_offset_ns());
  api.check(api.cuptiActivityRegisterCallbacks(buffer_wanted, buffer_filled), "trace");
  // Whatever the window, since memory in use inside it was mostly taken before.
  api.check(api.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMORY2), "trace");
  if (sampler_ != nullptr) sampler_->watch(this_thread());
  if (!window_.is_open(now_ns())) stopped_ns_ = now_ns();
  follow_window();
}

void Tracer::on_driver_ready() {
  const auto transfers = [](CUpti_ActivityUnifiedMemoryCounterKind kind) {
    return CUpti_ActivityUnifiedMemoryCounterConfig{
        CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES, kind, 0, 1};
  };
  std::array counters = {transfers(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD),
                         transfers(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH),
                         transfers(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD)};
  const Cupti& api = cupti();
  migration_result_ =
      api.cuptiActivityConfigureUnifiedMemoryCounter(counters.data(), counters.size());
  if (migration_result_ == CUPTI_SUCCESS) {
    migration_result_ = api.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
  }
  // Many systems refuse, which matters only to a program that has such memory.
  if (migration_result_ != CUPTI_SUCCESS) watch_calls({"cuMemAllocManaged"});
}

void Tracer::on_module_unloading() {
  // From here on CUPTI's names may be stale. Only such a program pays for asking the driver.
  if (watches_launches_.exchange(true)) return;
  watch_calls({"cuLaunchKernel", "cuLaunchCooperativeKernel"});
}

void Tracer::on_call(const CUpti_CallbackData& call) {
  if (call.callbackSite != CUPTI_API_ENTER) return;
  if (const auto launch = launch_call(call)) {
    const std::string_view name = kernel_name(launch->function);
    if (!name.empty()) launched_.note(call.correlationId, name);
  } else if (std::string_view(call.functionName) == "cuMemAllocManaged") {
    cupti().check(migration_result_, "trace the migration of managed memory");
  }
}

void Tracer::follow_window() {
  const std::lock_guard lock(switch_mutex_);
  const bool open = window_.is_open(now_ns());
  if (open == recording_ || broken_) return;
  recording_ = open;
  if (!open) stopped_ns_ = now_ns();
  switch_records(open);
  if (open && stopped_ns_ != 0) sink_.add(BlindSpot{stopped_ns_, now_ns()});
}

void Tracer::switch_records(bool on) {
  const Cupti& api = cupti();
  const auto switch_kind = [&](CUpti_ActivityKind kind) {
    api.check(on ? api.cuptiActivityEnable(kind) : api.cuptiActivityDisable(kind), "trace");
  };
  // Once CUDA runs, CUPTI 13.0 no longer heeds single calls being switched on. Switching on all of
  // them and muting the rest works, but a muted call still costs 0.25 us.
  const bool by_kind = stopped_ns_ != 0;
  for (const auto& [domain, kind] : kApis) {
    if (by_kind) switch_kind(kind);
    const auto switch_call = kind == CUPTI_ACTIVITY_KIND_RUNTIME ? api.cuptiActivityEnableRuntimeApi
                                                                 : api.cuptiActivityEnableDriverApi;
    api.each_api(domain, [&, of = kind](CUpti_CallbackId id, std::string_view /*name*/) {
      if (const auto traced = api_names_.find({of, id}); traced != api_names_.end()) {
        // The driver's call inside it is then recorded, for 0.15 us less. A muted one hides that.
        if (!by_kind && traced->second.starts_with("cudaLaunchKernel")) return;
        api.check(switch_call(id, on ? 1 : 0), "trace");
      } else if (by_kind && on) {
        switch_call(id, 0);
      }
    });
  }
  std::ranges::for_each(kKinds, switch_kind);
}

void Tracer::flush() {
  if (broken_) return;
  cupti().check(cupti().cuptiActivityFlushAll(0), "collect the trace");
  sink_.write([&](trace_file::Writer& writer) {
    const std::int64_t since_ns = buffers_.held_since_ns();
    if (std::exchange(held_since_ns_, since_ns) != since_ns) writer.add(trace_file::Held{since_ns});
  });
}

void Tracer::finish() {
  const std::lock_guard lock(switch_mutex_);
  const bool whole = !broken_ && still_hears_cupti();
  if (!whole) {
    sink_.write([&](trace_file::Writer& writer) {
      const std::int64_t held_ns = buffers_.held_since_ns();
      const std::int64_t since_ns = held_ns != 0 ? held_ns : translator_->latest_ns();
      if (since_ns != 0) writer.add(BlindSpot{since_ns, now_ns()});
    });
    if (!broken_) {
      sink_.problem(
          "A profiler inside the program, such as torch.profiler, took CUPTI over and "
          "ended kerf's trace; run the program without it.");
    }
  } else if (!recording_) {
    sink_.add(BlindSpot{stopped_ns_, now_ns()});
  }
}

/// Also brings in the last records. Those of work that is still running come without their times.
bool Tracer::still_hears_cupti() {
  const Cupti& api = cupti();
  heard_probe_ = false;
  api.cuptiActivityEnableDriverApi(kProbe, 1);
  int version = 0;
  driver().cuDriverGetVersion(&version);
  api.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  return heard_probe_;
}

void Tracer::buffer_wanted(std::uint8_t** bytes, std::size_t* size,
                           std::size_t* most_records) noexcept {
  const auto buffer = the_tracer->buffers_.take();
  *bytes = buffer.data();
  *size = buffer.size();
  *most_records = 0;
}

void Tracer::buffer_filled(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* bytes,
                           std::size_t size, std::size_t filled) noexcept {
  if (bytes == nullptr) return;
  the_tracer->sink_.guard([&] {
    the_tracer->read_buffer({bytes, filled});
    the_tracer->buffers_.give_back({bytes, size});
  });
}

void Tracer::read_buffer(std::span<std::uint8_t> records) {
  const Cupti& api = cupti();
  std::size_t dropped = 0;
  api.cuptiActivityGetNumDroppedRecords(nullptr, 0, &dropped);
  std::uint32_t calling_thread = 0;
  sink_.write([&](trace_file::Writer& writer) {
    const std::int64_t complete_until_ns = translator_->latest_ns();
    CUpti_Activity* record = nullptr;
    CUptiResult next = CUPTI_SUCCESS;
    // This walks the buffer and takes none of CUPTI's locks.
    while ((next = api.cuptiActivityGetNextRecord(records.data(), records.size(), &record)) ==
           CUPTI_SUCCESS) {
      translator_->translate(*record, writer);
      if (record->kind == CUPTI_ACTIVITY_KIND_RUNTIME ||
          record->kind == CUPTI_ACTIVITY_KIND_DRIVER) {
        const auto& call = *reinterpret_cast<const CUpti_ActivityAPI*>(record);
        if (record->kind == CUPTI_ACTIVITY_KIND_DRIVER && call.cbid == kProbe) {
          heard_probe_ = true;
        } else {
          calling_thread = call.threadId;
        }
      }
    }
    if (next == CUPTI_ERROR_INVALID_KIND) ++dropped;
    if (dropped == 0) return;
    writer.add(trace_file::Dropped{static_cast<std::int64_t>(dropped)});
    if (complete_until_ns != 0) writer.add(BlindSpot{complete_until_ns, now_ns()});
  });
  if (sampler_ != nullptr && calling_thread != 0) sampler_->watch(calling_thread);
}

}  // namespace kerf::capture
